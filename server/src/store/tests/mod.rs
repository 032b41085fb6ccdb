//! The store's test fixture, and tests of requests, runs, items and transactions.

mod arena;
mod campaign;
mod cosmetics;
mod damage;
mod disk_faults;
mod economy;
mod folders;
mod payments;
mod stored_words;
mod tower;
mod town;

use std::cell::Cell;
use std::sync::{Arc, LazyLock};

use game::content::Content;
use game::core::rng::{Rng, RngStream};
use game::mode::Seat;
use game::modes::dungeon::{RunResult, RunSummary, Setup};
use game::progression::character::CharacterSetup;
use game::progression::goal::{GoalProgress, RunGoal};
use game::progression::item::Item;
use protocol::{
    CharacterId, Currency, FillMode, ItemId, Profile, PublicKey, RequestId, RunChoice, RunId, RunOutcome, RunReport,
};

use super::accounts::{characters, notices, roster};
use super::backup::archive;
use super::db::idempotency;
use super::error::{Result, refuse};
use super::folder::{audit, copies, layout};
use super::inventory::items::{self, Holder};
use super::inventory::ledger::{self, LedgerReason};
use super::refusal::StoreRefusal;
use super::registry::Activity;
use super::runs::activity::{activity, require_town};
use super::runs::{queue_fees, replays, results, seeds};
use super::town::{bounties, codex, forge, perks, profile, stash, trade};
use super::*;
use crate::Entropy;

const DEVICE: PublicKey = PublicKey([1; 32]);

/// The ledger's reason for the balances that tests set up.
#[derive(Clone, Copy)]
struct TestReason;

impl From<TestReason> for &'static str {
    fn from(_: TestReason) -> Self {
        "a test"
    }
}

impl LedgerReason for TestReason {}

/// A store in a temporary folder, with one character.
struct TestWorld {
    store: Store,
    content: Arc<Content>,
    hero: CharacterId,
    folder: tempfile::TempDir,
    /// The seed for the next `TowerOrder`. It counts up from 0, so that each test is deterministic.
    next_seed: Cell<u64>,
}

fn content() -> Arc<Content> {
    static CONTENT: LazyLock<Arc<Content>> = LazyLock::new(|| Arc::new(Content::embedded().unwrap()));
    CONTENT.clone()
}

fn open(folder: &std::path::Path, storage: StorageKind) -> anyhow::Result<Database> {
    Database::open(folder, storage, || 0, &Entropy::from_seed([0; 32]))
}

fn start_on_sd_card(folder: &std::path::Path) -> Store {
    Store::start(open(folder, StorageKind::SdCard).unwrap(), content(), WriterMode::Task).unwrap()
}

impl TestWorld {
    async fn with_balances(crux: i64, aether: i64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let database = open(folder.path(), StorageKind::Disk).unwrap();
        Self::in_store(Store::start(database, content(), WriterMode::Task).unwrap(), folder, crux, aether).await
    }

    async fn on_sd_card(crux: i64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self::in_store(start_on_sd_card(folder.path()), folder, crux, 0).await
    }

    /// Closes the store, and reopens its folder as an SD card.
    async fn reopen(&mut self) {
        self.store.close().await;
        self.store = start_on_sd_card(self.folder.path());
    }

    async fn in_store(store: Store, folder: tempfile::TempDir, crux: i64, aether: i64) -> Self {
        let hero = store.call(move |tx| {
            let hero = roster::create(tx, DEVICE, "Wren", "warden", 0)?;
            ledger::post(tx, hero, Currency::Crux, crux, TestReason)?;
            ledger::post(tx, hero, Currency::Aether, aether, TestReason).map(|()| hero)
        });
        Self { hero: hero.await.unwrap(), store, content: content(), folder, next_seed: Cell::new(0) }
    }

    async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Tx, CharacterId) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let hero = self.hero;
        self.store.call(move |tx| work(tx, hero)).await
    }

    /// Queues the hero and starts a solo run, as the request `id`. Returns `None` if that request has already
    /// succeeded.
    async fn enter(&self, id: u64, portal: &str) -> Result<Option<(RunId, Setup)>> {
        let choice = RunChoice {
            portal: portal.into(),
            ruleset: "pve".into(),
            fill: FillMode::Nobody,
            place: None,
            vows: Vec::new(),
        };
        self.call(move |tx, hero| {
            idempotency::run_once(tx, DEVICE, RequestId(id), |tx| {
                require_town(tx, hero).and_then(|()| queue_fees::join(tx, hero, &choice, false))?;
                runs::begin(tx, &choice, &[vec![hero]], false, id.into())
            })
        })
        .await
    }

    /// Starts a run with a new character in the first seat and the hero in the second.
    async fn enter_with_a_friend(&self) -> (RunId, Setup) {
        let choice = RunChoice {
            portal: "unstable".into(),
            ruleset: "pve".into(),
            fill: FillMode::Anyone,
            place: None,
            vows: Vec::new(),
        };
        let begun = self.call(move |tx, hero| {
            let party = vec![roster::create(tx, PublicKey([2; 32]), "Ash", "warden", 0)?, hero];
            for &member in &party {
                queue_fees::join(tx, member, &choice, false)?;
            }
            runs::begin(tx, &choice, &[party], false, 1.into())
        });
        begun.await.unwrap()
    }

    /// Commits a death for the second seat, which leaves `item` on its corpse.
    async fn kill_second_seat(&self, run: RunId, setup: &Setup, item: ItemId, is_rescuable: bool) {
        let (left_behind, destroyed) = setup.roster[1].worn.iter().cloned().partition(|worn| worn.id == item);
        let outcome = RunOutcome::Died { killer: "Rattler".into() };
        let brought = vec![item];
        let death = RunResult {
            outcome,
            brought,
            worn: vec![],
            left_behind,
            destroyed,
            is_rescuable,
            summary: RunSummary::default(),
            ..self.extraction_result(setup, 0)
        };
        self.store.call(move |tx| runs::commit_result(tx, run, Seat(1), &death)).await.unwrap();
    }

    /// Returns the result of a hero who extracts with all its gear and `count` new items.
    fn extraction_result(&self, setup: &Setup, count: i64) -> RunResult {
        let mut rng = Rng::new(setup.seed, RngStream::Loot);
        let roll_item = |n| Item::roll(ItemId(setup.first_item.0 + n), [1; 5], &self.content, &mut rng);
        RunResult {
            outcome: RunOutcome::Extracted,
            summary: RunSummary { portal: setup.portal.clone(), goals: goals_met(&setup.roster[0]), ..<_>::default() },
            seconds: 90,
            kills: 3,
            experience: 10,
            crux: 50,
            aether: 5,
            cores: 0,
            animals: Vec::new(),
            finds_by_rarity: [0; 5],
            encounters: Default::default(),
            sold: Vec::new(),
            potions: 2,
            pouch: Default::default(),
            boons: Vec::new(),
            teammates: Vec::new(),
            purse_lost_percent: 0,
            brought: setup.roster[0].worn.iter().map(|item| item.id).collect(),
            worn: setup.roster[0].worn.clone(),
            carried: (0..count).map(roll_item).collect(),
            destroyed: Vec::new(),
            left_behind: Vec::new(),
            is_rescuable: false,
            rescued: Vec::new(),
        }
    }

    async fn commit_result(&self, run: RunId, result: RunResult) {
        self.store.call(move |tx| runs::commit_result(tx, run, Seat(0), &result)).await.unwrap();
    }

    async fn refund(&self, run: RunId) {
        self.store.call(move |tx| runs::refund(tx, run)).await.unwrap();
    }

    async fn take_report(&self) -> RunReport {
        let hero = self.hero;
        let activity =
            self.store.call(move |tx| activity(tx, hero).and_then(|it| results::dismiss(tx, hero).map(|()| it)));
        let Activity::Result(report) = activity.await.unwrap() else { panic!("the run has no result") };
        *report
    }

    /// Completes a run that finds `count` items, equips the first, and returns its id.
    async fn gear_up(&self, count: i64) -> ItemId {
        let (run, setup) = self.enter(100, "unstable").await.unwrap().unwrap();
        self.commit_result(run, self.extraction_result(&setup, count)).await;
        self.take_report().await;
        self.call(notices::take).await.unwrap();
        self.call(move |tx, hero| stash::equip(tx, hero, setup.first_item)).await.unwrap();
        setup.first_item
    }

    /// Returns the hero's profile, and asserts that the whole store passes its audit.
    async fn profile(&self) -> Profile {
        let audit = self.call(|tx, hero| Ok((profile::load(tx, hero)?, audit::audit_in_transaction(tx.db)?)));
        let (profile, audit) = audit.await.unwrap();
        assert_eq!(audit.faults, [""; 0]);
        profile
    }
}

/// Returns one step of progress for each of a hero's goals.
fn goals_met(hero: &CharacterSetup) -> Vec<GoalProgress> {
    let met =
        |RunGoal { owner, goal, .. }: &RunGoal| GoalProgress { owner: owner.clone(), goal: goal.clone(), amount: 1 };
    hero.goals.iter().map(met).collect()
}

fn refusal<T>(result: Result<T>) -> StoreRefusal {
    let Err(StoreError::Refused(reason)) = result else { panic!("it was not refused") };
    reason
}

#[tokio::test]
async fn a_repeated_request_charges_once_and_a_new_one_is_refused_in_a_run() {
    let world = TestWorld::with_balances(0, 45).await;
    assert!(world.enter(1, "stable").await.unwrap().is_some());
    assert!(world.enter(1, "stable").await.unwrap().is_none());
    assert_eq!(refusal(world.enter(2, "stable").await), StoreRefusal::NotInTown);
    assert_eq!(world.profile().await.aether, 25);
}

#[tokio::test]
async fn a_portal_that_cannot_be_paid_for_changes_nothing() {
    let world = TestWorld::with_balances(0, 19).await;
    let before = world.profile().await;
    assert_eq!(
        refusal(world.enter(1, "stable").await),
        StoreRefusal::NotEnough { currency: Currency::Aether, shortfall: 1 }
    );
    assert_eq!(world.profile().await, before);
}

#[tokio::test]
async fn a_result_is_committed_once_and_a_later_refund_does_not_undo_it() {
    let world = TestWorld::with_balances(7, 20).await;
    let (run, setup) = world.enter(1, "stable").await.unwrap().unwrap();
    for _ in 0..2 {
        world.commit_result(run, world.extraction_result(&setup, 3)).await;
    }
    world.refund(run).await;
    let report = world.take_report().await;
    let profile = world.profile().await;
    assert_eq!((profile.crux, profile.aether, profile.potions, profile.stash.len()), (57, 5, 2, 3));
    assert_eq!((report.outcome, report.items_gained), (RunOutcome::Extracted, profile.stash));
}

#[tokio::test]
async fn a_refund_returns_the_fee_and_the_gear_but_not_used_potions() {
    let world = TestWorld::with_balances(0, 20).await;
    let gear = world.gear_up(1).await;
    let before = world.profile().await;
    let (run, setup) = world.enter(1, "stable").await.unwrap().unwrap();
    assert!(world.profile().await.worn.is_empty());
    world.store.call(move |tx| runs::spend_potion(tx, run, Seat(0))).await.unwrap();
    world.refund(run).await;
    world.refund(run).await;
    world.commit_result(run, world.extraction_result(&setup, 3)).await;
    let report = world.take_report().await;
    assert_eq!((report.outcome, report.items_gained[0].id), (RunOutcome::Refunded, gear));
    assert_eq!(world.profile().await, Profile { potions: before.potions - 1, ..before });
}

#[tokio::test]
async fn a_death_takes_the_gear_and_a_share_of_the_purse_and_leaves_a_kit() {
    let world = TestWorld::with_balances(50, 0).await;
    let gear = world.gear_up(2).await;
    let (run, setup) = world.enter(1, "unstable").await.unwrap().unwrap();
    let result = world.extraction_result(&setup, 1);
    let outcome = RunOutcome::Died { killer: "Rattler".into() };
    let left_behind = [result.worn.clone(), result.carried.clone()].concat();
    world
        .commit_result(
            run,
            RunResult {
                outcome,
                left_behind,
                worn: vec![],
                carried: vec![],
                potions: 0,
                purse_lost_percent: 25,
                ..result
            },
        )
        .await;
    let report = world.take_report().await;
    let profile = world.profile().await;
    assert_eq!(report.items_lost.iter().map(|item| item.id).collect::<Vec<_>>(), [gear, setup.first_item]);
    assert_eq!((profile.crux, profile.aether, profile.potions, profile.stash.len()), (75, 5, 1, 1));
    assert!(profile.worn.len() == 3 && profile.worn.iter().all(|item| item.is_starter));
}

#[tokio::test]
async fn an_overfull_stash_loses_nothing_and_blocks_the_portal_until_there_is_room() {
    let world = TestWorld::with_balances(0, 0).await;
    let spare = ItemId(world.gear_up(42).await.0 + 1);
    assert_eq!(world.profile().await.stash.len(), 41);
    assert_eq!(refusal(world.enter(1, "unstable").await), StoreRefusal::StashOverfull { surplus: 1 });
    world.call(move |tx, hero| stash::lock(tx, hero, spare, true)).await.unwrap();
    assert_eq!(refusal(world.call(move |tx, hero| stash::discard(tx, hero, spare)).await), StoreRefusal::ItemLocked);
    world.call(move |tx, hero| stash::lock(tx, hero, spare, false)).await.unwrap();
    world.call(move |tx, hero| stash::discard(tx, hero, spare)).await.unwrap();
    assert_eq!(refusal(world.call(move |tx, hero| stash::equip(tx, hero, spare)).await), StoreRefusal::ItemNotHeld);
    assert!(world.enter(7, "unstable").await.unwrap().is_some());
}

#[tokio::test]
async fn names_are_unique_ignoring_case_and_only_the_owner_can_use_an_item() {
    let mut world = TestWorld::with_balances(0, 0).await;
    let stashed = ItemId(world.gear_up(2).await.0 + 1);
    let create =
        |name: &'static str| world.store.call(move |tx| roster::create(tx, PublicKey([2; 32]), name, "warden", 0));
    assert_eq!(refusal(create("wREN").await), StoreRefusal::NameTaken { name: "wREN".into() });
    world.hero = create("'--' or 1").await.unwrap();
    type ItemAction = fn(&Tx, CharacterId, ItemId) -> Result<()>;
    let actions: [ItemAction; 4] = [
        stash::equip,
        stash::discard,
        |tx, me, it| stash::lock(tx, me, it, true),
        |tx, me, it| stash::give(tx, me, it, me),
    ];
    for action in actions {
        assert_eq!(refusal(world.call(move |tx, hero| action(tx, hero, stashed)).await), StoreRefusal::ItemNotHeld);
    }
}

#[tokio::test]
async fn the_schema_allows_an_item_one_holder_and_a_slot_one_item() {
    let world = TestWorld::with_balances(0, 0).await;
    let gear = world.gear_up(1).await;
    for change in
        ["run_id = 1", "character_id = NULL", "holder = 'destroyed'", "slot = iif(slot = 'body', 'weapon', 'body')"]
    {
        let result =
            world.store.call(move |tx| tx.execute(&format!("UPDATE items SET {change} WHERE id = ?"), [gear.0])).await;
        assert!(result.unwrap_err().to_string().contains("constraint"), "{change}");
    }
}

#[tokio::test]
async fn a_job_that_fails_or_panics_is_rolled_back_and_the_rest_of_its_batch_is_not() {
    let world = TestWorld::with_balances(0, 0).await;
    let hero = world.hero;
    let gear = world.gear_up(1).await;
    let pay = move |tx: &Tx, amount| ledger::post(tx, hero, Currency::Crux, amount, TestReason);
    let results = tokio::join!(
        world.store.call(move |tx| pay(tx, 1)),
        world.store.call(move |tx| pay(tx, 10).and_then(|()| refuse::<()>(StoreRefusal::CannotAfford))),
        world.store.call(move |tx| pay(tx, 100).map(|()| -> () { panic!("a bug") })),
        world.store.call(move |tx| pay(tx, 1000).and_then(|()| items::transfer(
            tx,
            gear,
            Holder::Stash(hero),
            Holder::Worn(hero)
        ))),
    );
    assert_eq!([results.0, results.1, results.2, results.3].map(|result| result.is_ok()), [true, false, false, false]);
    assert_eq!(world.profile().await.crux, 51);
}

#[tokio::test]
async fn an_aborted_run_returns_corpse_gear_only_if_it_was_rescuable() {
    for is_rescuable in [true, false] {
        let world = TestWorld::with_balances(0, 0).await;
        let gear = world.gear_up(1).await;
        let (run, setup) = world.enter_with_a_friend().await;
        world.kill_second_seat(run, &setup, gear, is_rescuable).await;
        assert_eq!(world.take_report().await.recoverable_count, u16::from(is_rescuable));
        world.refund(run).await;
        let returned = [world.profile().await.stash.len(), world.call(notices::take).await.unwrap().len()];
        assert_eq!(returned, [usize::from(is_rescuable); 2]);
    }
}

#[tokio::test]
async fn rescued_gear_goes_to_its_owner_once_with_a_notice_naming_the_rescuer() {
    let world = TestWorld::with_balances(0, 0).await;
    let gear = world.gear_up(1).await;
    let (run, setup) = world.enter_with_a_friend().await;
    world.kill_second_seat(run, &setup, gear, true).await;
    for _ in 0..2 {
        world
            .commit_result(run, RunResult { rescued: vec![(Seat(1), gear)], ..world.extraction_result(&setup, 0) })
            .await;
    }
    assert_eq!(world.profile().await.stash.iter().map(|item| item.id).collect::<Vec<_>>(), [gear]);
    let [(text, _)] = &world.call(notices::take).await.unwrap()[..] else { panic!("there is not one notice") };
    assert!(text.starts_with("Ash brought back 1"));
    let report = world.take_report().await;
    assert_eq!((report.recoverable_count, report.items_lost), (0, vec![]));
}

#[tokio::test]
async fn a_queue_charges_on_joining_and_refunds_once_on_leaving_or_a_restart() {
    let world = TestWorld::with_balances(0, 20).await;
    let choice = RunChoice {
        portal: "stable".into(),
        ruleset: "pvpve".into(),
        fill: FillMode::Anyone,
        place: None,
        vows: Vec::new(),
    };
    for leave in [queue_fees::leave, |tx: &Tx, _| queue_fees::refund_all(tx)] {
        let choice = choice.clone();
        world.call(move |tx, hero| queue_fees::join(tx, hero, &choice, false)).await.unwrap();
        assert_eq!(world.profile().await.aether, 0);
        world.call(move |tx, hero| leave(tx, hero).and_then(|()| leave(tx, hero))).await.unwrap();
        assert_eq!(world.profile().await.aether, 20);
    }
    let report = world.take_report().await;
    assert_eq!((report.outcome, report.gained[0].amount), (RunOutcome::Refunded, 20));
}
