//! Handles one client `Request`. Each request makes its change in a single idempotent store job.

use game::core::rng::Seed;
use game::mode::setup::MatchSetup;
use protocol::{CharacterId, ItemId, Password, PublicKey, Request, RequestId, RunChoice, TowerOrder};

use crate::limits::address::{ConnectionPermit, LimitedAction};
use crate::matchmaking::start_ready_matches;
use crate::metrics;
use crate::refusal::{RequestError, refuse};
use crate::state::ServerState;
use crate::store::accounts::{self, moderation, roster};
use crate::store::db::idempotency;
use crate::store::runs::{queue_fees, results};
use crate::store::town::{bounties, forge, perks, stash, trade};
use crate::store::{StoreError, Tx, tower};

type Result<T, E = RequestError> = std::result::Result<T, E>;

/// The sender and id of the request being handled, and the server state that it acts on.
#[derive(Clone, Copy)]
pub(crate) struct RequestContext<'a> {
    pub server: &'a ServerState,
    pub permit: &'a ConnectionPermit,
    pub device: PublicKey,
    /// The character being played, or `None` during character selection.
    pub character: Option<CharacterId>,
    pub id: RequestId,
}

impl RequestContext<'_> {
    pub async fn handle(self, request: Request) -> Result<()> {
        let (device, _request_guard) = (self.device, self.permit.request_lock().await);
        match request {
            Request::CreateCharacter { .. }
            | Request::LogIn { .. }
            | Request::Rename(..)
            | Request::Delete(_)
            | Request::Undelete(_)
                if self.character.is_some() =>
            {
                refuse("Leave the town first.")
            }
            Request::CreateCharacter { name, class, look } => self.create_character(name, class, look).await,
            Request::LogIn { name, password } => self.log_in(name, password).await,
            Request::Rename(character, name) => {
                self.with_own_character(character, move |tx| roster::rename(tx, character, &name)).await
            }
            Request::Undelete(character) => {
                self.with_own_character(character, move |tx| roster::undelete(tx, character).map(drop)).await
            }
            Request::Delete(character) => {
                let squad_mates = self.idempotent(move |tx| Ok(roster::delete_own(tx, device, character)?)).await?;
                if let Some(squad_mates) = squad_mates {
                    self.server.social.lock().remove_deleted(character, &squad_mates);
                }
                Ok(())
            }
            Request::BuyBack(item) => self.town_request(move |tx, me| trade::buy_back(tx, me, item)).await,
            Request::Wear(item) => self.town_request(move |tx, me| stash::equip(tx, me, item)).await,
            Request::TakeOff(item) => self.town_request(move |tx, me| stash::unequip(tx, me, item)).await,
            Request::Lock(item, locked) => self.town_request(move |tx, me| stash::lock(tx, me, item, locked)).await,
            Request::Discard(item) => self.town_request(move |tx, me| stash::discard(tx, me, item)).await,
            Request::Sell(items) => self.town_request(move |tx, me| trade::sell(tx, me, &items)).await,
            Request::Buy(ware) => self.town_request(move |tx, me| trade::buy(tx, me, &ware)).await,
            Request::Deposit(amount) => self.town_request(move |tx, me| trade::deposit(tx, me, amount)).await,
            Request::Withdraw(amount) => self.town_request(move |tx, me| trade::withdraw(tx, me, amount)).await,
            Request::Forge { item, slot, recipe } => {
                let seed = Seed(self.server.entropy.bytes());
                self.town_request(move |tx, me| forge::forge(tx, me, item, slot, &recipe, seed)).await
            }
            Request::ClaimBounty(bounty) => self.town_request(move |tx, me| bounties::claim(tx, me, bounty)).await,
            Request::LearnPerk(perk) => self.town_request(move |tx, me| perks::learn(tx, me, &perk)).await,
            Request::Tower(order) => self.handle_tower_order(order).await,
            Request::Give { item, to } => self.give(item, to).await,
            Request::JoinQueue(choice) => self.join_queue(choice).await,
            Request::LeaveQueue => self.leave_queue().await,
            Request::SetPassword(password) => {
                self.require_character().and_then(|_| self.check_password_rate())?;
                let hash = self.server.passwords.hash(password, self.server.entropy.bytes()).await?;
                let characters = self.in_town(move |tx, me| Ok(accounts::set_password(tx, device, me, &hash)?)).await?;
                self.server.character_locks.evict_other_devices(&characters.unwrap_or_default(), device);
                Ok(())
            }
        }
    }

    /// Creates a character. A device's first character also opens an account, which is rate limited per address.
    async fn create_character(self, name: String, class: String, look: u8) -> Result<()> {
        let (device, may_open_account) = (self.device, self.permit.try_acquire(LimitedAction::OpenAccount));
        let create = move |tx: &Tx| {
            let opens_account = accounts::of_device(tx, device)?.is_empty();
            if opens_account && !may_open_account {
                metrics::limit_exceeded("address_accounts");
                return refuse("Too many accounts have been opened from your address. Try again in a few minutes.");
            }
            roster::create(tx, device, &name, &class, look)?;
            Ok(opens_account)
        };
        let opened = self.idempotent(create).await;
        if may_open_account && opened != Ok(Some(true)) {
            self.permit.refund(LimitedAction::OpenAccount);
        }
        opened.map(drop)
    }

    /// Changes one of the device's characters during character selection. Another device may be playing it.
    async fn with_own_character(
        self,
        character: CharacterId,
        work: impl FnOnce(&Tx) -> Result<(), StoreError> + Send + 'static,
    ) -> Result<()> {
        let device = self.device;
        self.idempotent(move |tx| Ok(roster::require_owner(tx, device, character).and_then(|()| work(tx))?)).await?;
        self.server.social.lock().notify_phase_change(character);
        Ok(())
    }

    fn check_password_rate(self) -> Result<()> {
        if self.permit.try_acquire(LimitedAction::TryPassword) {
            return Ok(());
        }
        metrics::limit_exceeded("address_passwords");
        refuse("Too many passwords have come from your address. Wait a minute.")
    }

    async fn log_in(self, name: String, password: Password) -> Result<()> {
        self.check_password_rate()?;
        let (device, wrong_credentials) = (self.device, || refuse("No account here has that name and password."));
        let login_name = name.clone();
        let Some((account, hash)) = self.server.store.call(move |tx| accounts::credentials(tx, &login_name)).await?
        else {
            return wrong_credentials();
        };
        if !self.server.passwords.verify(account, self.permit.origin, hash.clone(), password).await? {
            return wrong_credentials();
        }
        // The password may have been changed while it was being checked.
        let join = move |tx: &Tx| match accounts::credentials(tx, &name)? {
            Some((_, current_hash)) if current_hash == hash => {
                // This refuses both a banned device and a banned account, and the refusal rolls back the login.
                Ok(accounts::log_in(tx, account, device).and_then(|()| moderation::require_unbanned(tx, device))?)
            }
            _ => wrong_credentials(),
        };
        self.idempotent(join).await.map(drop)
    }

    /// Gives an item to a party member. Gifts from strangers are refused, because an overfull stash blocks the portal.
    async fn give(self, item: ItemId, name: String) -> Result<()> {
        let recipient = self.server.social.lock().party_member(self.require_character()?, &name);
        let give = move |tx: &Tx, me| match recipient {
            Some(recipient) => Ok(stash::give(tx, me, item, recipient)?),
            None => refuse("You can only give to someone in your party."),
        };
        self.in_town(give).await?;
        recipient.into_iter().for_each(|recipient| self.server.social.lock().mark_profile_dirty(recipient));
        Ok(())
    }

    async fn join_queue(self, choice: RunChoice) -> Result<()> {
        let (me, server, stored) = (self.require_character()?, self.server, choice.clone());
        {
            let _matchmaking_guard = server.matchmaking_lock.lock().await;
            let refusal = server.social.lock().validate_choice(me, &choice);
            let refusal = refusal.or_else(|| (!server.offers_run(&choice)).then_some("This server has no such run."));
            let refusal = refusal.or_else(|| check_run_rate(self.permit).err());
            let join = move |tx: &Tx, me| refusal.map_or_else(|| Ok(queue_fees::join(tx, me, &stored)?), refuse);
            if self.in_town(join).await?.is_some() {
                server.social.lock().enqueue(me, choice);
            }
        }
        start_ready_matches(server).await;
        Ok(())
    }

    async fn handle_tower_order(self, order: TowerOrder) -> Result<()> {
        let (me, server) = (self.require_character()?, self.server);
        let (seed, cooldowns) = (Seed(server.entropy.bytes()), server.settings.wipe_cooldowns());
        let changes_phase = matches!(order, TowerOrder::Enter { .. } | TowerOrder::Join(_));
        let (refusal, _matchmaking_guard) = match order {
            // Hold the matchmaking lock until the instance is registered, or a player could fail to find it.
            TowerOrder::Advance => {
                let guard = server.matchmaking_lock.lock().await;
                ((!server.can_start_run()).then(|| "The server is full. Try again in a moment.".into()), Some(guard))
            }
            TowerOrder::Invite(_) | TowerOrder::Join(_) => (server.social.lock().check_chat_rate(me).err(), None),
            _ => (None, None),
        };
        let job =
            move |tx: &Tx| refusal.map_or_else(|| Ok(tower::handle_order(tx, me, &order, seed, cooldowns)?), refuse);
        let Some(mut change) = self.idempotent(job).await? else { return Ok(()) };
        if let Some((run, setup)) = change.battle.take() {
            server.begin_run(run, MatchSetup::Tower(setup), seed);
        }
        let mut social = server.social.lock();
        social.apply_tower_change(&change);
        if changes_phase {
            social.notify_phase_change(me);
        }
        Ok(())
    }

    async fn leave_queue(self) -> Result<()> {
        let (me, _matchmaking_guard) = (self.require_character()?, self.server.matchmaking_lock.lock().await);
        if self.idempotent(move |tx| Ok(queue_fees::leave(tx, me)?)).await?.is_some() {
            let mut social = self.server.social.lock();
            social.dequeue(me);
            social.publish_to([me]);
        }
        Ok(())
    }

    fn require_character(self) -> Result<CharacterId> {
        self.character.map_or_else(|| refuse("That can only be done in town."), Ok)
    }

    /// Runs a request that consists only of one store job in town.
    async fn town_request(
        self,
        work: impl FnOnce(&Tx, CharacterId) -> Result<(), StoreError> + Send + 'static,
    ) -> Result<()> {
        self.in_town(move |tx, me| Ok(work(tx, me)?)).await.map(drop)
    }

    /// Runs an idempotent store job that is refused unless the character is in town.
    async fn in_town<T: Send + 'static>(
        self,
        work: impl FnOnce(&Tx, CharacterId) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let me = self.require_character()?;
        self.idempotent(move |tx| {
            results::require_town(tx, me)?;
            work(tx, me)
        })
        .await
    }

    /// Runs a store job at most once per request id. Returns `None` if this request has already succeeded.
    async fn idempotent<T: Send + 'static>(
        self,
        work: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Self { device, id, .. } = self;
        let job = move |tx: &Tx| {
            // Only a `StoreError` keeps `run_once` from recording the id, so one stands in for the refusal.
            let mut refusal = None;
            let outcome = idempotency::run_once(tx, device, id, |tx| {
                work(tx).map_err(|error| match error {
                    RequestError::Store(error) => error,
                    refused => StoreError::Failed(refusal.insert(refused).to_string()),
                })
            });
            match refusal {
                Some(refusal) => Ok(Err(refusal)),
                None => outcome.map(Ok),
            }
        };
        self.server.store.call(job).await?
    }
}

/// Applies the per-address rate limit on starting runs. Each run generates a map and leaves permanent database rows.
pub(crate) fn check_run_rate(permit: &ConnectionPermit) -> std::result::Result<(), &'static str> {
    if permit.try_acquire(LimitedAction::StartRun) {
        return Ok(());
    }
    metrics::limit_exceeded("address_runs");
    Err("Too many runs have been started from your address. Try again in a moment.")
}
