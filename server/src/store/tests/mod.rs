//! The store's test fixture, and tests of requests, runs, items and transactions.

mod arena;
mod damage;
mod economy;
mod folders;
mod mishaps;
mod tower;
mod town;

use std::sync::{Arc, LazyLock};

use game::chance::{Dice, Stream};
use game::content::Content;
use game::dungeon::Setup;
use game::item::Item;
use game::mode::{Seat, Settlement};
use protocol::{CharacterId, Currency, Entry, Escort, Fate, ItemId, Profile, PublicKey, Report, RequestId};

use super::db::{archive, audit, backups};
use super::items::Holder;
use super::results::Activity;
use super::tx::{Result, Tx, refuse};
use super::*;
use crate::Entropy;

const DEVICE: PublicKey = PublicKey([1; 32]);

/// A store in a temporary folder, with one character.
struct World {
    store: Store,
    content: Arc<Content>,
    hero: CharacterId,
    folder: tempfile::TempDir,
}

fn content() -> Arc<Content> {
    static CONTENT: LazyLock<Arc<Content>> = LazyLock::new(|| Arc::new(Content::embedded().unwrap()));
    CONTENT.clone()
}

fn open(folder: &std::path::Path, medium: Medium) -> anyhow::Result<Database> {
    Database::open(folder, medium, || 0, &Entropy::from_seed([0; 32]))
}

fn start_on_a_card(folder: &std::path::Path) -> Store {
    Store::start(open(folder, Medium::Card).unwrap(), content(), Writer::Task).unwrap()
}

impl World {
    async fn with(crux: i64, aether: i64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let database = open(folder.path(), Medium::Disk).unwrap();
        Self::in_store(Store::start(database, content(), Writer::Task).unwrap(), folder, crux, aether).await
    }

    async fn on_a_card(crux: i64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self::in_store(start_on_a_card(folder.path()), folder, crux, 0).await
    }

    /// Closes the store, and reopens its folder as an SD card.
    async fn reopen(&mut self) {
        self.store.close().await;
        self.store = start_on_a_card(self.folder.path());
    }

    async fn in_store(store: Store, folder: tempfile::TempDir, crux: i64, aether: i64) -> Self {
        let hero = store.call(move |tx| {
            let hero = roster::create(tx, DEVICE, "Wren", "warden", 0)?;
            ledger::post(tx, hero, Currency::Crux, crux, "a test")?;
            ledger::post(tx, hero, Currency::Aether, aether, "a test").map(|()| hero)
        });
        Self { hero: hero.await.unwrap(), store, content: content(), folder }
    }

    async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Tx, CharacterId) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let hero = self.hero;
        self.store.call(move |tx| work(tx, hero)).await
    }

    async fn enter(&self, id: u64, portal: &str) -> Result<Option<(RunId, Setup)>> {
        let entry = Entry { portal: portal.into(), ruleset: "pve".into(), escort: Escort::Nobody };
        self.ask(move |tx, hero| {
            requests::once(tx, DEVICE, RequestId(id), |tx| {
                results::require_town(tx, hero).and_then(|()| queues::join(tx, hero, &entry))?;
                runs::begin(tx, &entry, &[vec![hero]], false, id.into())
            })
        })
        .await
    }

    /// Starts a run with a new character in the first seat and the hero in the second.
    async fn enter_with_a_friend(&self) -> (RunId, Setup) {
        let entry = Entry { portal: "unstable".into(), ruleset: "pve".into(), escort: Escort::Anyone };
        let begun = self.ask(move |tx, hero| {
            let party = vec![roster::create(tx, PublicKey([2; 32]), "Ash", "warden", 0)?, hero];
            party.iter().try_for_each(|&member| queues::join(tx, member, &entry))?;
            runs::begin(tx, &entry, &[party], false, 1.into())
        });
        begun.await.unwrap()
    }

    /// Commits a death for the second seat, which leaves `item` on its corpse.
    async fn fall(&self, run: RunId, setup: &Setup, item: ItemId, is_rescuable: bool) {
        let (left, destroyed) = setup.roster[1].worn.iter().cloned().partition(|worn| worn.id == item);
        let (fate, brought) = (Fate::Died { killer: "Rattler".into() }, vec![item]);
        let death = Settlement { fate, brought, worn: vec![], left, destroyed, is_rescuable, ..self.haul(setup, 0) };
        self.store.call(move |tx| runs::settle(tx, run, Seat(1), &death)).await.unwrap();
    }

    /// Returns the result of a hero who extracts with all its gear and `count` new items.
    fn haul(&self, setup: &Setup, count: i64) -> Settlement {
        let mut dice = Dice::new(setup.seed, Stream::Loot);
        let find = |n| Item::roll(ItemId(setup.first_item.0 + n), [1; 5], &self.content, &mut dice);
        Settlement {
            fate: Fate::Extracted,
            seconds: 90,
            kills: 3,
            experience: 10,
            crux: 50,
            aether: 5,
            cores: 0,
            animals: Vec::new(),
            finds: [0; 5],
            met: Default::default(),
            sold: Vec::new(),
            potions: 2,
            purse_lost_percent: 0,
            brought: setup.roster[0].worn.iter().map(|item| item.id).collect(),
            worn: setup.roster[0].worn.clone(),
            carried: (0..count).map(find).collect(),
            destroyed: Vec::new(),
            left: Vec::new(),
            is_rescuable: false,
            rescued: Vec::new(),
        }
    }

    async fn settle(&self, run: RunId, settlement: Settlement) {
        self.store.call(move |tx| runs::settle(tx, run, Seat(0), &settlement)).await.unwrap();
    }

    async fn refund(&self, run: RunId) {
        self.store.call(move |tx| runs::refund(tx, run)).await.unwrap();
    }

    async fn take_report(&self) -> Report {
        let hero = self.hero;
        let activity = self
            .store
            .call(move |tx| results::activity(tx, hero).and_then(|it| results::dismiss(tx, hero).map(|()| it)));
        let Activity::Result(report) = activity.await.unwrap() else { panic!("the run has no result") };
        *report
    }

    /// Extracts with `count` items, and wears the first.
    async fn gear_up(&self, count: i64) -> ItemId {
        let (run, setup) = self.enter(100, "unstable").await.unwrap().unwrap();
        self.settle(run, self.haul(&setup, count)).await;
        self.take_report().await;
        self.ask(move |tx, hero| stash::wear(tx, hero, setup.first_item)).await.unwrap();
        setup.first_item
    }

    /// Returns the hero's profile, and asserts that the whole store passes its audit.
    async fn profile(&self) -> Profile {
        let audit = self.ask(|tx, hero| Ok((cards::profile(tx, hero)?, audit::within(tx.db)?)));
        let (profile, audit) = audit.await.unwrap();
        assert_eq!(audit.faults, [""; 0]);
        profile
    }
}

fn refusal<T>(result: Result<T>) -> String {
    let Err(StoreError::Refused(reason)) = result else { panic!("it was not refused") };
    reason
}

#[tokio::test]
async fn a_repeated_request_charges_once_and_a_new_one_is_refused_in_a_run() {
    let world = World::with(0, 45).await;
    assert!(world.enter(1, "stable").await.unwrap().is_some());
    assert!(world.enter(1, "stable").await.unwrap().is_none());
    assert!(refusal(world.enter(2, "stable").await).contains("only be done in town"));
    assert_eq!(world.profile().await.aether, 25);
}

#[tokio::test]
async fn a_portal_that_cannot_be_paid_for_changes_nothing() {
    let world = World::with(0, 19).await;
    let before = world.profile().await;
    assert_eq!(refusal(world.enter(1, "stable").await), "You need 1 more Aether.");
    assert_eq!(world.profile().await, before);
}

#[tokio::test]
async fn a_run_is_settled_once_and_a_later_refund_leaves_it_standing() {
    let world = World::with(7, 20).await;
    let (run, setup) = world.enter(1, "stable").await.unwrap().unwrap();
    for _ in 0..2 {
        world.settle(run, world.haul(&setup, 3)).await;
    }
    world.refund(run).await;
    let (report, profile) = (world.take_report().await, world.profile().await);
    assert_eq!((profile.crux, profile.aether, profile.potions, profile.stash.len()), (57, 5, 2, 3));
    assert_eq!((report.fate, report.items_gained), (Fate::Extracted, profile.stash));
}

#[tokio::test]
async fn a_refund_returns_the_fee_and_the_gear_but_not_what_was_drunk() {
    let world = World::with(0, 20).await;
    let prize = world.gear_up(1).await;
    let before = world.profile().await;
    let (run, setup) = world.enter(1, "stable").await.unwrap().unwrap();
    assert!(world.profile().await.worn.is_empty());
    world.store.call(move |tx| runs::spend_potion(tx, run, Seat(0))).await.unwrap();
    world.refund(run).await;
    world.refund(run).await;
    world.settle(run, world.haul(&setup, 3)).await;
    let report = world.take_report().await;
    assert_eq!((report.fate, report.items_gained[0].id), (Fate::Refunded, prize));
    assert_eq!(world.profile().await, Profile { potions: before.potions - 1, ..before });
}

#[tokio::test]
async fn a_death_takes_the_gear_and_a_share_of_the_purse_and_leaves_a_kit() {
    let world = World::with(50, 0).await;
    let prize = world.gear_up(2).await;
    let (run, setup) = world.enter(1, "unstable").await.unwrap().unwrap();
    let haul = world.haul(&setup, 1);
    let (fate, left) = (Fate::Died { killer: "Rattler".into() }, [haul.worn.clone(), haul.carried.clone()].concat());
    world
        .settle(
            run,
            Settlement { fate, left, worn: vec![], carried: vec![], potions: 0, purse_lost_percent: 25, ..haul },
        )
        .await;
    let (report, profile) = (world.take_report().await, world.profile().await);
    assert_eq!(report.items_lost.iter().map(|item| item.id).collect::<Vec<_>>(), [prize, setup.first_item]);
    assert_eq!((profile.crux, profile.aether, profile.potions, profile.stash.len()), (75, 5, 1, 1));
    assert!(profile.worn.len() == 3 && profile.worn.iter().all(|item| item.starter));
}

#[tokio::test]
async fn a_full_stash_loses_nothing_and_bars_the_portal_until_it_is_sorted() {
    let world = World::with(0, 0).await;
    let spare = ItemId(world.gear_up(42).await.0 + 1);
    assert_eq!(world.profile().await.stash.len(), 41);
    assert!(refusal(world.enter(1, "unstable").await).contains("over by 1"));
    world.ask(move |tx, hero| stash::lock(tx, hero, spare, true)).await.unwrap();
    assert!(refusal(world.ask(move |tx, hero| stash::discard(tx, hero, spare)).await).contains("locked"));
    world.ask(move |tx, hero| stash::lock(tx, hero, spare, false)).await.unwrap();
    world.ask(move |tx, hero| stash::discard(tx, hero, spare)).await.unwrap();
    assert!(refusal(world.ask(move |tx, hero| stash::wear(tx, hero, spare)).await).contains("do not have"));
    assert!(world.enter(7, "unstable").await.unwrap().is_some());
}

#[tokio::test]
async fn names_are_unique_whatever_their_case_and_items_are_their_owners_alone() {
    let mut world = World::with(0, 0).await;
    let stashed = ItemId(world.gear_up(2).await.0 + 1);
    let create =
        |name: &'static str| world.store.call(move |tx| roster::create(tx, PublicKey([2; 32]), name, "warden", 0));
    assert!(refusal(create("wREN").await).contains("is taken"));
    world.hero = create("'--' or 1").await.unwrap();
    type Deed = fn(&Tx, CharacterId, ItemId) -> Result<()>;
    let deeds: [Deed; 4] = [
        stash::wear,
        stash::discard,
        |tx, me, it| stash::lock(tx, me, it, true),
        |tx, me, it| stash::give(tx, me, it, me),
    ];
    for deed in deeds {
        assert!(refusal(world.ask(move |tx, hero| deed(tx, hero, stashed)).await).contains("do not have"));
    }
}

#[tokio::test]
async fn the_schema_allows_an_item_one_holder_and_a_slot_one_item() {
    let world = World::with(0, 0).await;
    let prize = world.gear_up(1).await;
    for change in
        ["run_id = 1", "character_id = NULL", "holder = 'destroyed'", "slot = iif(slot = 'body', 'weapon', 'body')"]
    {
        let result =
            world.store.call(move |tx| tx.run(&format!("UPDATE items SET {change} WHERE id = ?"), [prize.0])).await;
        assert!(result.unwrap_err().to_string().contains("constraint"), "{change}");
    }
}

#[tokio::test]
async fn a_job_that_fails_or_panics_is_undone_and_its_neighbours_in_the_commit_are_not() {
    let world = World::with(0, 0).await;
    let (hero, prize) = (world.hero, world.gear_up(1).await);
    let pay = move |tx: &Tx, amount| ledger::post(tx, hero, Currency::Crux, amount, "a test");
    let results = tokio::join!(
        world.store.call(move |tx| pay(tx, 1)),
        world.store.call(move |tx| pay(tx, 10).and_then(|()| refuse::<()>("No."))),
        world.store.call(move |tx| pay(tx, 100).map(|()| -> () { panic!("a bug") })),
        world.store.call(move |tx| pay(tx, 1000).and_then(|()| items::hand_over(
            tx,
            prize,
            Holder::Stash(hero),
            Holder::Worn(hero)
        ))),
    );
    assert_eq!([results.0, results.1, results.2, results.3].map(|result| result.is_ok()), [true, false, false, false]);
    assert_eq!(world.profile().await.crux, 51);
}

#[tokio::test]
async fn a_run_that_is_called_off_returns_gear_that_awaited_rescue_but_not_gear_that_awaited_plunder() {
    for is_rescuable in [true, false] {
        let world = World::with(0, 0).await;
        let prize = world.gear_up(1).await;
        let (run, setup) = world.enter_with_a_friend().await;
        world.fall(run, &setup, prize, is_rescuable).await;
        assert_eq!(world.take_report().await.recoverable, u16::from(is_rescuable));
        world.refund(run).await;
        let returned = [world.profile().await.stash.len(), world.ask(notices::take).await.unwrap().len()];
        assert_eq!(returned, [usize::from(is_rescuable); 2]);
    }
}

#[tokio::test]
async fn rescued_gear_goes_to_its_owner_once_with_word_of_who_brought_it() {
    let world = World::with(0, 0).await;
    let prize = world.gear_up(1).await;
    let (run, setup) = world.enter_with_a_friend().await;
    world.fall(run, &setup, prize, true).await;
    for _ in 0..2 {
        world.settle(run, Settlement { rescued: vec![(Seat(1), prize)], ..world.haul(&setup, 0) }).await;
    }
    assert_eq!(world.profile().await.stash.iter().map(|item| item.id).collect::<Vec<_>>(), [prize]);
    let [(text, _)] = &world.ask(notices::take).await.unwrap()[..] else { panic!("there is not one notice") };
    assert!(text.starts_with("Ash brought back 1"));
    let report = world.take_report().await;
    assert_eq!((report.recoverable, report.items_lost), (0, vec![]));
}

#[tokio::test]
async fn a_queue_charges_on_joining_and_refunds_once_on_leaving_or_a_restart() {
    let world = World::with(0, 20).await;
    let entry = Entry { portal: "stable".into(), ruleset: "pvpve".into(), escort: Escort::Anyone };
    for leave in [queues::leave, |tx: &Tx, _| queues::call_off(tx)] {
        let entry = entry.clone();
        world.ask(move |tx, hero| queues::join(tx, hero, &entry)).await.unwrap();
        assert_eq!(world.profile().await.aether, 0);
        world.ask(move |tx, hero| leave(tx, hero).and_then(|()| leave(tx, hero))).await.unwrap();
        assert_eq!(world.profile().await.aether, 20);
    }
    let report = world.take_report().await;
    assert_eq!((report.fate, report.gained[0].amount), (Fate::Refunded, 20));
}
