//! Tests of the town's services: bounties, the forge, perks, the codex and buying back sold items.

use std::cell::Cell;
use std::time::Duration;

use game::progression::codex::CodexSubject;
use protocol::{BountyCard, ClientMessage, Rarity};

use super::*;

const DAY: i64 = 24 * 60 * 60;
/// 27 December 2026, a Sunday, at 00:00 UTC.
const SUNDAY: i64 = 1_798_329_600;

thread_local! {
    static DATE: Cell<i64> = const { Cell::new(0) };
}

impl TestWorld {
    async fn on_date(date: i64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self::in_store(open(folder.path(), date), folder, 0, 0).await
    }

    async fn restart_on(&mut self, date: i64) {
        self.store.close().await;
        self.store = open(self.folder.path(), date);
    }

    async fn board(&self) -> Vec<BountyCard> {
        self.call(bounties::refresh).await.unwrap();
        self.profile().await.market.bounties
    }

    /// Completes enough runs to finish any bounty.
    async fn complete_bounties(&self, first_request: u64) {
        for id in first_request..first_request + 12 {
            let (run, setup) = self.enter(id, "unstable").await.unwrap().unwrap();
            self.commit_result(
                run,
                RunResult {
                    kills: 100,
                    finds_by_rarity: [9; 5],
                    crux: 0,
                    aether: 0,
                    ..self.extraction_result(&setup, 0)
                },
            )
            .await;
            self.take_report().await;
        }
    }
}

fn open(folder: &std::path::Path, date: i64) -> Store {
    DATE.set(date);
    let database = Database::open(folder, StorageKind::Disk, || DATE.get(), &Entropy::from_seed([0; 32])).unwrap();
    Store::start(database, content(), WriterMode::Task).unwrap()
}

/// Returns, for each slot on the board, whether its bounty is new.
fn changed(before: &[BountyCard], after: &[BountyCard]) -> Vec<bool> {
    after.iter().map(|new| before.iter().all(|old| old.id != new.id)).collect()
}

async fn wait(seconds: i64) {
    tokio::time::advance(Duration::from_secs(seconds as u64)).await;
}

#[tokio::test(start_paused = true)]
async fn dailies_change_at_midnight_and_the_weekly_as_monday_begins_and_not_a_second_sooner() {
    let world = TestWorld::on_date(SUNDAY - 100).await;
    let mut board = world.board().await;
    assert_eq!(board.iter().map(|it| i64::from(it.seconds_left)).collect::<Vec<_>>(), [100, 100, DAY + 100]);
    for (seconds, changes) in [(100, [true, true, false]), (DAY, [true; 3])] {
        wait(seconds - 1).await;
        assert_eq!(changed(&board, &world.board().await), [false; 3]);
        wait(1).await;
        let fresh = world.board().await;
        assert_eq!(changed(&board, &fresh), changes);
        board = fresh;
    }
}

#[tokio::test(start_paused = true)]
async fn a_date_of_1970_or_one_that_steps_back_neither_repeats_nor_freezes_the_bounty_board() {
    for (first, then) in [(SUNDAY, 0), (SUNDAY, SUNDAY - 3 * DAY), (0, 0), (0, -5), (i64::MAX / 2, SUNDAY)] {
        let mut world = TestWorld::on_date(first).await;
        world.complete_bounties(1).await;
        let done = world.board().await[0].id;
        world.call(move |tx, hero| bounties::claim(tx, hero, done)).await.unwrap();
        let board = world.board().await;
        world.restart_on(then).await;
        assert_eq!(world.board().await, board, "{first} to {then}");
        assert!(board[0].is_claimed && i64::from(board[0].seconds_left) <= DAY);

        // Game time advances from the new system date. Changing that date while the server runs does not affect the
        // board.
        world.call(|tx, hero| notices::push(tx, hero, "a write", protocol::NoticeKind::Silent)).await.unwrap();
        world.restart_on(then + i64::from(board[0].seconds_left) - 1).await;
        DATE.set(first + 30 * DAY);
        assert_eq!(changed(&board, &world.board().await), [false; 3], "{first} to {then}");
        wait(1).await;
        assert_eq!(changed(&board, &world.board().await)[..2], [true; 2], "{first} to {then}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_bounty_pays_once_when_it_is_done_even_if_it_expires_unclaimed() {
    let world = TestWorld::on_date(SUNDAY).await;
    let weekly = world.board().await[2].id;
    let claim = || world.call(move |tx, hero| bounties::claim(tx, hero, weekly));
    assert_eq!(refusal(claim().await), StoreRefusal::BountyIncomplete);
    world.complete_bounties(1).await;
    claim().await.unwrap();
    assert_eq!(refusal(claim().await), StoreRefusal::BountyClaimed);
    assert_eq!(world.profile().await.cores, 1);

    wait(DAY).await;
    world.complete_bounties(20).await;
    wait(7 * DAY).await;
    assert!(world.board().await.iter().all(|bounty| bounty.progress.current == 0));
    assert_eq!(refusal(claim().await), StoreRefusal::NoSuchBounty);
    assert_eq!(world.profile().await.cores, 2);
}

#[tokio::test(start_paused = true)]
async fn a_run_over_midnight_counts_for_the_board_that_it_began_under() {
    let world = TestWorld::on_date(SUNDAY - 10).await;
    world.call(|tx, _| tx.execute("DELETE FROM bounties", [])).await.unwrap();
    let (run, setup) = world.enter(1, "unstable").await.unwrap().unwrap();
    wait(60).await;
    world
        .commit_result(
            run,
            RunResult { kills: 1, finds_by_rarity: [0, 0, 0, 0, 1], ..world.extraction_result(&setup, 0) },
        )
        .await;
    assert!(world.profile().await.market.bounties.iter().all(|bounty| bounty.progress.current == 1));
}

#[tokio::test]
async fn the_forge_rolls_within_the_range_that_it_shows_and_a_reroll_waits_for_the_players_choice() {
    let world = TestWorld::with_balances(5000, 500).await;
    world.call(|tx, hero| trade::buy(tx, hero, "shortsword")).await.unwrap();
    let Profile { stash, market, .. } = world.profile().await;
    let sword = stash[0].clone();
    let recipe = &market.recipes[0];
    let mut rolls = std::collections::BTreeSet::new();
    for seed in 0..30 {
        let (id, before) = (recipe.id.clone(), world.profile().await.stash);
        world.call(move |tx, hero| forge::forge(tx, hero, sword.id, 0, &id, seed.into())).await.unwrap();
        if seed > 0 {
            let takes_new = seed % 3 > 0;
            let offered = world.profile().await.market.forge_choice.unwrap();
            assert_eq!(world.profile().await.stash, before);
            world.call(move |tx, hero| forge::choose(tx, hero, takes_new)).await.unwrap();
            assert_eq!(
                world.profile().await.stash[0].augments[0],
                Some(if takes_new { offered.new } else { offered.old })
            );
        }
        rolls.insert(world.profile().await.stash[0].stats[0].value - sword.stats[0].value);
    }
    assert_eq!(refusal(world.call(|tx, hero| forge::choose(tx, hero, true)).await), StoreRefusal::NoReroll);
    assert_eq!(recipe.odds.len(), rolls.len());
    assert_eq!(rolls, (recipe.min_stat.value..=recipe.max_value).collect());
    assert_eq!(
        refusal(world.call(move |tx, hero| forge::forge(tx, hero, sword.id, 1, "edge", 0.into())).await),
        StoreRefusal::NoSuchAugmentSlot
    );
}

#[tokio::test]
async fn a_perk_needs_its_level_and_replaces_the_other_of_that_level() {
    let world = TestWorld::with_balances(0, 0).await;
    let learn = |id: &'static str| world.call(move |tx, hero| perks::learn(tx, hero, id));
    assert_eq!(refusal(learn("long_arm").await), StoreRefusal::LevelTooLowForPerk { level: 3 });
    assert_eq!(refusal(learn("envenom").await), StoreRefusal::NoSuchPerk);
    world.call(|tx, hero| characters::gain_experience(tx, hero, 400)).await.unwrap();
    for id in ["long_arm", "shield_wall", "shield_wall"] {
        learn(id).await.unwrap();
        assert_eq!(world.call(characters::load_setup).await.unwrap().perks, [id]);
    }
    assert!(world.profile().await.stats.iter().any(|line| line.label == "Block"));
}

#[tokio::test]
async fn the_codex_adds_up_what_was_met_and_names_nothing_else() {
    let world = TestWorld::with_balances(0, 0).await;
    for id in 1..=2 {
        let (run, setup) = world.enter(id, "unstable").await.unwrap().unwrap();
        world
            .commit_result(
                run,
                RunResult {
                    encounters: [((CodexSubject::Enemy, "rattler".into()), 3)].into(),
                    ..world.extraction_result(&setup, 0)
                },
            )
            .await;
        world.take_report().await;
    }
    let chapters = world.call(codex::read).await.unwrap();
    let is_hint = |text: &str| text.is_empty() || text.starts_with("Dropped only by") || text.starts_with("Set:");
    let known: Vec<_> = chapters[..4]
        .iter()
        .flat_map(|it| &it.pages)
        .filter(|page| page.name.is_some() || !is_hint(&page.text))
        .collect();
    assert!(
        matches!(known[..], [page] if page.name.as_deref() == Some("Rattler") && page.facts.contains(&"Slain: 6".into()))
    );
}

#[tokio::test]
async fn the_largest_possible_profile_fits_in_a_frame() {
    let world = TestWorld::with_balances(0, 0).await;
    let (run, setup) = world.enter(1, "unstable").await.unwrap().unwrap();
    let mut rng = Rng::new(setup.seed, RngStream::Loot);
    let mut longest_items: Vec<Item> = (0..3000)
        .map(|n| Item::roll_with_rarity(ItemId(setup.first_item.0 + n), Rarity::Legendary, &world.content, &mut rng))
        .collect();
    let augments = ["hunger_greater", "haste_greater", "wind_greater"].map(|id| Some((id.into(), 12)));
    for item in &mut longest_items {
        item.augments = augments.to_vec();
    }
    longest_items
        .sort_by_cached_key(|item| std::cmp::Reverse(serde_json::to_string(&item.card(&world.content)).unwrap().len()));
    longest_items.truncate(200);
    world.commit_result(run, RunResult { carried: longest_items, ..world.extraction_result(&setup, 0) }).await;

    let mut client = protocol::ClientLink::connect(protocol::SecretKey([1; 32]));
    let mut server = protocol::ServerLink::accept(protocol::SecretKey([2; 32]));
    for _ in 0..4 {
        server.receive(client.outgoing());
        client.mark_sent(client.outgoing().len());
        let _: Option<protocol::LinkEvent<ClientMessage>> = server.poll().unwrap();
        client.receive(server.outgoing());
        server.mark_sent(server.outgoing().len());
        if client.poll().unwrap().is_some() {
            client.trust().unwrap();
        }
    }
    server.send(&protocol::ServerMessage::Profile(Box::new(world.profile().await))).unwrap();
    assert!(server.outgoing().len() > 30_000);
}

#[tokio::test]
async fn a_sale_is_bought_back_once_for_what_it_paid_until_the_next_run() {
    let world = TestWorld::with_balances(0, 0).await;
    world.gear_up(12).await;
    let before = world.profile().await;
    let ids: Vec<ItemId> = before.stash.iter().map(|item| item.id).collect();
    let sell = |ids: Vec<ItemId>| world.call(move |tx, hero| trade::sell(tx, hero, &ids));
    let buy_back = |id| world.call(move |tx, hero| trade::buy_back(tx, hero, id));
    sell(ids.clone()).await.unwrap();
    assert_eq!(world.profile().await.market.sold, before.stash.iter().rev().cloned().collect::<Vec<_>>());
    let first = ids[0];
    let stranger = PublicKey([2; 32]);
    let theft = world.call(move |tx, _| trade::buy_back(tx, roster::create(tx, stranger, "Ash", "warden", 0)?, first));
    assert_eq!(refusal(theft.await), StoreRefusal::BuybackExpired);
    for &id in &ids {
        buy_back(id).await.unwrap();
    }
    assert_eq!(refusal(buy_back(first).await), StoreRefusal::BuybackExpired);
    assert_eq!(world.profile().await, before);

    sell(vec![first]).await.unwrap();
    world
        .call(|tx, hero| {
            ledger::post(tx, hero, Currency::Crux, -ledger::balance(tx, hero, Currency::Crux)?, TestReason)
        })
        .await
        .unwrap();
    assert!(matches!(refusal(buy_back(first).await), StoreRefusal::NotEnough { currency: Currency::Crux, .. }));
    let (run, _) = world.enter(1, "unstable").await.unwrap().unwrap();
    world.refund(run).await;
    assert!(world.profile().await.market.sold.is_empty());
    assert_eq!(refusal(buy_back(first).await), StoreRefusal::BuybackExpired);
}
