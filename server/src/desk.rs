//! Handles one client `Request`. Each request makes its change in a single idempotent store job.

use game::chance::Seed;
use game::matches::Match;
use protocol::{CharacterId, Entry, ItemId, Password, PublicKey, Request, RequestId, TowerOrder};

use crate::dispatch::dispatch;
use crate::meters;
use crate::porter::{Deed, Pass};
use crate::realm::Realm;
use crate::store::{
    StoreError, Tx, accounts, bounties, forge, perks, queues, refuse, requests, results, roster, sanctions, stash,
    tower, trade,
};

type Result<T> = std::result::Result<T, StoreError>;

/// The sender and id of the request being handled, and the server state that it acts on.
#[derive(Clone, Copy)]
pub(crate) struct Desk<'a> {
    pub realm: &'a Realm,
    pub pass: &'a Pass,
    pub device: PublicKey,
    /// The character being played, or `None` during character selection.
    pub character: Option<CharacterId>,
    pub id: RequestId,
}

impl Desk<'_> {
    pub async fn grant(self, request: Request) -> Result<()> {
        let (device, _turn) = (self.device, self.pass.turn().await);
        match request {
            Request::Create { .. }
            | Request::LogIn { .. }
            | Request::Rename(..)
            | Request::Delete(_)
            | Request::Undelete(_)
                if self.character.is_some() =>
            {
                refuse("Leave the town first.")
            }
            Request::Create { name, class, look } => self.create(name, class, look).await,
            Request::LogIn { name, password } => self.log_in(name, password).await,
            Request::Rename(character, name) => {
                self.with_own(character, move |tx| roster::rename(tx, character, &name)).await
            }
            Request::Undelete(character) => {
                self.with_own(character, move |tx| roster::undelete(tx, character).map(drop)).await
            }
            Request::Delete(character) => {
                let mates = self.once(move |tx| roster::delete_own(tx, device, character)).await?;
                if let Some(mates) = mates {
                    self.realm.commons.lock().remove_deleted(character, &mates);
                }
                Ok(())
            }
            Request::BuyBack(item) => self.errand(move |tx, me| trade::buy_back(tx, me, item)).await,
            Request::Wear(item) => self.errand(move |tx, me| stash::wear(tx, me, item)).await,
            Request::TakeOff(item) => self.errand(move |tx, me| stash::take_off(tx, me, item)).await,
            Request::Lock(item, locked) => self.errand(move |tx, me| stash::lock(tx, me, item, locked)).await,
            Request::Discard(item) => self.errand(move |tx, me| stash::discard(tx, me, item)).await,
            Request::Sell(items) => self.errand(move |tx, me| trade::sell(tx, me, &items)).await,
            Request::Buy(ware) => self.errand(move |tx, me| trade::buy(tx, me, &ware)).await,
            Request::Deposit(amount) => self.errand(move |tx, me| trade::deposit(tx, me, amount)).await,
            Request::Withdraw(amount) => self.errand(move |tx, me| trade::withdraw(tx, me, amount)).await,
            Request::Forge { item, slot, recipe } => {
                let seed = Seed(self.realm.entropy.bytes());
                self.errand(move |tx, me| forge::forge(tx, me, item, slot, &recipe, seed)).await
            }
            Request::Claim(bounty) => self.errand(move |tx, me| bounties::claim(tx, me, bounty)).await,
            Request::Learn(perk) => self.errand(move |tx, me| perks::learn(tx, me, &perk)).await,
            Request::Tower(order) => self.in_the_tower(order).await,
            Request::Give { item, to } => self.give(item, to).await,
            Request::Enter(entry) => self.enter(entry).await,
            Request::StopWaiting => self.stop_waiting().await,
            Request::SetPassword(password) => {
                self.me().and_then(|_| self.may_try_a_password())?;
                let hash = self.realm.passwords.hash(password, self.realm.entropy.bytes()).await?;
                let characters = self.in_town(move |tx, me| accounts::set_password(tx, device, me, &hash)).await?;
                self.realm.claims.reserve(&characters.unwrap_or_default(), device);
                Ok(())
            }
        }
    }

    /// Creates a character. A device's first character also opens an account, which is rate limited per address.
    async fn create(self, name: String, class: String, look: u8) -> Result<()> {
        let (device, may_open) = (self.device, self.pass.may(Deed::OpenAccount));
        let create = move |tx: &Tx| {
            let opens = accounts::of_device(tx, device)?.is_empty();
            if opens && !may_open {
                meters::limited("address_accounts");
                return refuse("Too many accounts have been opened from your address. Try again in a few minutes.");
            }
            roster::create(tx, device, &name, &class, look).map(|_| opens)
        };
        let opened = self.once(create).await;
        if may_open && opened != Ok(Some(true)) {
            self.pass.give_back(Deed::OpenAccount);
        }
        opened.map(drop)
    }

    /// Changes one of the device's characters during character selection. Another device may be playing it.
    async fn with_own(
        self,
        character: CharacterId,
        work: impl FnOnce(&Tx) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let device = self.device;
        self.once(move |tx| roster::require_owner(tx, device, character).and_then(|()| work(tx))).await?;
        self.realm.commons.lock().call(character);
        Ok(())
    }

    fn may_try_a_password(self) -> Result<()> {
        if self.pass.may(Deed::TryPassword) {
            return Ok(());
        }
        meters::limited("address_passwords");
        refuse("Too many passwords have come from your address. Wait a minute.")
    }

    async fn log_in(self, name: String, password: Password) -> Result<()> {
        self.may_try_a_password()?;
        let (device, wrong) = (self.device, || refuse("No account here has that name and password."));
        let asked = name.clone();
        let Some((account, hash)) = self.realm.store.call(move |tx| accounts::credentials(tx, &asked)).await? else {
            return wrong();
        };
        if !self.realm.passwords.matches(account, self.pass.origin, hash.clone(), password).await? {
            return wrong();
        }
        // The password may have been changed while it was being checked.
        let join = move |tx: &Tx| match accounts::credentials(tx, &name)? {
            Some((_, now)) if now == hash => {
                // This refuses both a banned device and a banned account, and the refusal rolls back the login.
                accounts::log_in(tx, account, device).and_then(|()| sanctions::require_unbanned(tx, device))
            }
            _ => wrong(),
        };
        self.once(join).await.map(drop)
    }

    /// Gives an item to a party member. Gifts from strangers are refused, because an overfull stash blocks the portal.
    async fn give(self, item: ItemId, name: String) -> Result<()> {
        let friend = self.realm.commons.lock().party_member(self.me()?, &name);
        let give = move |tx: &Tx, me| match friend {
            Some(friend) => stash::give(tx, me, item, friend),
            None => refuse("You can only give to someone in your party."),
        };
        self.in_town(give).await?;
        friend.into_iter().for_each(|friend| self.realm.commons.lock().refresh(friend));
        Ok(())
    }

    async fn enter(self, entry: Entry) -> Result<()> {
        let (me, realm, stored) = (self.me()?, self.realm, entry.clone());
        {
            let _gate = realm.gate.lock().await;
            let objection = realm.commons.lock().objection(me, &entry);
            let objection = objection.or_else(|| (!realm.offers(&entry)).then_some("This server has no such run."));
            let objection = objection.or_else(|| may_start_a_run(self.pass).err());
            let join = move |tx: &Tx, me| objection.map_or_else(|| queues::join(tx, me, &stored), refuse);
            if self.in_town(join).await?.is_some() {
                realm.commons.lock().wait(me, entry);
            }
        }
        dispatch(realm).await;
        Ok(())
    }

    async fn in_the_tower(self, order: TowerOrder) -> Result<()> {
        let (me, realm) = (self.me()?, self.realm);
        let (seed, waits) = (Seed(realm.entropy.bytes()), realm.settings.waits());
        let moves_me = matches!(order, TowerOrder::Enter { .. } | TowerOrder::Join(_));
        let (objection, _gate) = match order {
            // Hold the matchmaking lock until the instance is registered, or a player could fail to find it.
            TowerOrder::Advance => {
                let gate = realm.gate.lock().await;
                ((!realm.has_room()).then(|| "The server is full. Try again in a moment.".into()), Some(gate))
            }
            TowerOrder::Invite(_) | TowerOrder::Join(_) => (realm.commons.lock().spend_breath(me).err(), None),
            _ => (None, None),
        };
        let obey = move |tx: &Tx| objection.map_or_else(|| tower::obey(tx, me, &order, seed, waits), refuse);
        let Some(mut stir) = self.once(obey).await? else { return Ok(()) };
        if let Some((run, setup)) = stir.battle.take() {
            realm.begin_run(run, Match::Tower(setup), seed);
        }
        let mut commons = realm.commons.lock();
        commons.stir(&stir);
        if moves_me {
            commons.call(me);
        }
        Ok(())
    }

    async fn stop_waiting(self) -> Result<()> {
        let (me, _gate) = (self.me()?, self.realm.gate.lock().await);
        if self.once(move |tx| queues::leave(tx, me)).await?.is_some() {
            let mut commons = self.realm.commons.lock();
            commons.stop_waiting(me);
            commons.publish_to([me]);
        }
        Ok(())
    }

    fn me(self) -> Result<CharacterId> {
        self.character.map_or_else(|| refuse(results::ONLY_IN_TOWN), Ok)
    }

    /// Runs a request that consists only of one store job in town.
    async fn errand(self, work: impl FnOnce(&Tx, CharacterId) -> Result<()> + Send + 'static) -> Result<()> {
        self.in_town(work).await.map(drop)
    }

    /// Runs an idempotent store job that is refused unless the character is in town.
    async fn in_town<T: Send + 'static>(
        self,
        work: impl FnOnce(&Tx, CharacterId) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let me = self.me()?;
        self.once(move |tx| results::require_town(tx, me).and_then(|()| work(tx, me))).await
    }

    /// Runs a store job at most once per request id. Returns `None` if this request has already succeeded.
    async fn once<T: Send + 'static>(self, work: impl FnOnce(&Tx) -> Result<T> + Send + 'static) -> Result<Option<T>> {
        let Self { device, id, .. } = self;
        self.realm.store.call(move |tx| requests::once(tx, device, id, work)).await
    }
}

/// Applies the per-address rate limit on starting runs. Each run generates a map and leaves permanent database rows.
pub(crate) fn may_start_a_run(pass: &Pass) -> std::result::Result<(), &'static str> {
    if pass.may(Deed::StartRun) {
        return Ok(());
    }
    meters::limited("address_runs");
    Err("Too many runs have been started from your address. Try again in a moment.")
}
