//! Handles each `Request` that belongs to no mode: accounts, characters, town services and the matchmaking queue.

use game::core::rng::Seed;
use protocol::{CharacterId, ItemId, Password, Request};

use super::request_context::RequestContext;
use crate::limits::address::LimitedAction;
use crate::matchmaking;
use crate::refusal::{Refusal, RequestError};
use crate::runtime::metrics::{self, Limit};
use crate::store::accounts::{self, moderation, roster};
use crate::store::campaign::requests as campaign;
use crate::store::cosmetics::wardrobe;
use crate::store::runs::activity;
use crate::store::town::{bounties, forge, perks, stash, trade};
use crate::store::{StoreError, Tx, payments};

type Outcome = Result<(), RequestError>;

impl RequestContext<'_> {
    pub async fn handle(self, request: Request) -> Outcome {
        match request {
            Request::CreateCharacter { .. }
            | Request::LogIn { .. }
            | Request::Rename(..)
            | Request::Delete(_)
            | Request::Undelete(_)
                if self.character.is_some() =>
            {
                Err(Refusal::OnlyAtCharacterSelect.into())
            }
            Request::CreateCharacter { name, class, look } => self.create_character(name, class, look).await,
            Request::LogIn { name, password } => self.log_in(name, password).await,
            Request::Rename(character, name) => {
                self.with_own_character(character, move |tx| roster::rename(tx, character, &name)).await
            }
            Request::Delete(character) => self.delete_character(character).await,
            Request::Undelete(character) => {
                self.with_own_character(character, move |tx| roster::undelete(tx, character).map(drop)).await
            }
            Request::SetPassword(password) => self.set_password(password).await,

            Request::Wear(item) => self.loot_request(move |tx, me| stash::equip(tx, me, item)).await,
            Request::WearAll(items) => self.loot_request(move |tx, me| stash::equip_all(tx, me, &items)).await,
            Request::SaveGearSet(set) => self.town_request(move |tx, me| stash::save_gear_set(tx, me, set)).await,
            Request::TakeOff(item) => self.town_request(move |tx, me| stash::unequip(tx, me, item)).await,
            Request::Lock { item, locked } => self.town_request(move |tx, me| stash::lock(tx, me, item, locked)).await,
            Request::Discard(item) => self.town_request(move |tx, me| stash::discard(tx, me, item)).await,
            Request::Give { item, to } => self.give(item, to).await,
            Request::Sell(items) => self.loot_request(move |tx, me| trade::sell(tx, me, &items)).await,
            Request::Buy(ware) => self.town_request(move |tx, me| trade::buy(tx, me, &ware)).await,
            Request::BuyBack(item) => self.town_request(move |tx, me| trade::buy_back(tx, me, item)).await,
            Request::Deposit(amount) => self.town_request(move |tx, me| trade::deposit(tx, me, amount)).await,
            Request::Withdraw(amount) => self.town_request(move |tx, me| trade::withdraw(tx, me, amount)).await,
            Request::Forge { item, slot, recipe } => {
                let seed = Seed(self.server.entropy.bytes());
                self.town_request(move |tx, me| forge::forge(tx, me, item, slot, &recipe, seed)).await
            }
            Request::ClaimBounty(bounty) => self.town_request(move |tx, me| bounties::claim(tx, me, bounty)).await,
            Request::LearnPerk(perk) => self.town_request(move |tx, me| perks::learn(tx, me, &perk)).await,
            Request::ChooseAbility(id) => self.town_request(move |tx, me| perks::choose_ability(tx, me, &id)).await,
            Request::ChooseAugment(takes_new) => {
                self.town_request(move |tx, me| forge::choose(tx, me, takes_new)).await
            }
            Request::WearCosmetic(id) => self.town_request(move |tx, me| wardrobe::wear(tx, me, &id)).await,
            Request::TakeOffCosmetic(kind) => self.town_request(move |tx, me| wardrobe::take_off(tx, me, kind)).await,
            Request::OpenInvoice { package, chain } => self.open_invoice(package, chain).await,
            Request::CancelInvoice => self.town_request(payments::player::cancel).await,
            Request::LinkKey(key) => self.set_linked_key(Some(key)).await,
            Request::UnlinkKey => self.set_linked_key(None).await,

            Request::AcceptQuest(id) => self.town_request(move |tx, me| campaign::accept_quest(tx, me, &id)).await,
            Request::FinishQuest(id) => self.town_request(move |tx, me| campaign::finish_quest(tx, me, &id)).await,
            Request::TrackQuest(id) => self.town_request(move |tx, me| campaign::track_quest(tx, me, &id)).await,
            Request::CollectRewards => self.town_request(campaign::collect_rewards).await,
            Request::Build(id) => self.town_request(move |tx, me| campaign::build(tx, me, &id)).await,

            Request::StartDailyRun => matchmaking::start_daily_run(self).await,
            Request::JoinQueue(choice) => matchmaking::join_queue(self, choice).await,
            Request::LeaveQueue => matchmaking::leave_queue(self).await,
            request => unreachable!("the registry of modes must handle {request:?}"),
        }
    }

    /// Creates a character. A device's first character also opens an account, which is rate limited per address.
    async fn create_character(self, name: String, class: String, look: u8) -> Outcome {
        let device = self.device;
        let may_open_account = self.permit.try_acquire(LimitedAction::OpenAccount);
        let create = move |tx: &Tx| {
            let opens_account = accounts::of_device(tx, device)?.is_empty();
            if opens_account && !may_open_account {
                metrics::limit_exceeded(Limit::AddressAccounts);
                return Err(Refusal::TooManyAccounts.into());
            }
            roster::create(tx, device, &name, &class, look)?;
            Ok(opens_account)
        };
        let opened_account = self.run_once(create).await;
        if may_open_account && opened_account != Ok(Some(true)) {
            self.permit.refund(LimitedAction::OpenAccount);
        }
        opened_account.map(drop)
    }

    async fn delete_character(self, character: CharacterId) -> Outcome {
        let device = self.device;
        if let Some(affected) = self.run_once(move |tx| Ok(roster::delete_own(tx, device, character)?)).await? {
            self.server.social.lock().remove_deleted(character, &affected);
        }
        Ok(())
    }

    /// Runs `work` if this device owns `character`, and then refreshes the session of any other device that is playing
    /// it.
    async fn with_own_character(
        self,
        character: CharacterId,
        work: impl FnOnce(&Tx) -> Result<(), StoreError> + Send + 'static,
    ) -> Outcome {
        let device = self.device;
        let job = move |tx: &Tx| {
            roster::require_owner(tx, device, character)?;
            Ok(work(tx)?)
        };
        self.run_once(job).await?;
        self.server.social.lock().presence.notify_phase_change(character);
        Ok(())
    }

    async fn log_in(self, name: String, password: Password) -> Outcome {
        let Self { server, permit, device, .. } = self;
        permit.acquire_password_token()?;
        let login_name = name.clone();
        let credentials = server.store.call(move |tx| accounts::credentials(tx, &login_name)).await?;
        let (account, hash) = credentials.ok_or(Refusal::WrongCredentials)?;
        if !server.passwords.verify(account, permit.origin, hash.clone(), password).await? {
            return Err(Refusal::WrongCredentials.into());
        }
        let log_in = move |tx: &Tx| {
            // The password may have been changed while it was being checked.
            if accounts::credentials(tx, &name)?.is_none_or(|(_, current_hash)| current_hash != hash) {
                return Err(Refusal::WrongCredentials.into());
            }
            accounts::log_in(tx, account, device)?;
            // Checking after the login covers both this account and the device's other accounts. A refusal rolls the
            // login back.
            Ok(moderation::require_unbanned(tx, device)?)
        };
        self.run_once(log_in).await.map(drop)
    }

    async fn set_password(self, password: Password) -> Outcome {
        let Self { server, permit, device, .. } = self;
        self.require_character()?;
        permit.acquire_password_token()?;
        let hash = server.passwords.hash(password, server.entropy.bytes()).await?;
        if let Some(characters) =
            self.run_in_town(move |tx, me| Ok(accounts::set_password(tx, device, me, &hash)?)).await?
        {
            server.character_locks.evict_other_devices(&characters, device);
        }
        Ok(())
    }

    /// Gives an item to a party member. Gifts are limited to the party, or a stranger could overfill a player's stash
    /// and so stop them from starting a run.
    async fn give(self, item: ItemId, name: String) -> Outcome {
        let me = self.require_character()?;
        let recipient = self.server.social.lock().party_member(me, &name);
        self.run_in_town(move |tx, me| Ok(stash::give(tx, me, item, recipient.ok_or(Refusal::GiftOutsideParty)?)?))
            .await?;
        self.server.social.lock().presence.mark_profiles_dirty(recipient.as_slice());
        Ok(())
    }

    /// Runs a request that deals with loot: one store job, in town or on a run's result screen.
    async fn loot_request(
        self,
        work: impl FnOnce(&Tx, CharacterId) -> Result<(), StoreError> + Send + 'static,
    ) -> Outcome {
        let me = self.require_character()?;
        let job = move |tx: &Tx| {
            activity::require_town_or_result(tx, me)?;
            Ok(work(tx, me)?)
        };
        self.run_once(job).await.map(drop)
    }

    /// Runs a request that consists only of one store job in town.
    async fn town_request(
        self,
        work: impl FnOnce(&Tx, CharacterId) -> Result<(), StoreError> + Send + 'static,
    ) -> Outcome {
        self.run_in_town(move |tx, me| Ok(work(tx, me)?)).await.map(drop)
    }
}
