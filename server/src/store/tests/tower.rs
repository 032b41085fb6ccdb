//! Tests of the Tower's rewards, crates and animals, with real battles fought by bots.

use std::collections::BTreeMap;

use game::modes::tower::{BattleOutcome, BattleResult, BotStyle, Floor, TowerReward};
use game::progression::animal::NewAnimal;
use game::sim::tower::play_battle;
use protocol::{AnimalId, LandingKind, Rarity, Slot, TowerCard, TowerOrder};

use super::*;
use crate::store::db::schema;
use crate::store::folder::summary;
use crate::store::tower::refusal::TowerRefusal;
use crate::store::tower::{self, TowerChange, WipeCooldowns, battles, prizes};

const NO_COOLDOWNS: WipeCooldowns = WipeCooldowns { wipe_secs: 0, boss_wipe_secs: 0 };
const ENTER: TowerOrder = TowerOrder::Enter { solo: true };

impl TestWorld {
    /// Creates a world whose hero has three drakes far above the maximum trainable level.
    async fn with_overpowered_team() -> Self {
        let world = Self::with_balances(0, 0).await;
        let sql = "UPDATE animals SET species = 'drake', rarity = 'legendary', level = 200";
        world.call(move |tx, _| tx.execute(sql, [])).await.unwrap();
        world
    }

    async fn order(&self, order: TowerOrder) -> Result<TowerChange> {
        let seed = self.next_seed.get().into();
        self.next_seed.update(|seed| seed + 1);
        self.call(move |tx, hero| tower::handle_order(tx, hero, &order, seed, NO_COOLDOWNS)).await
    }

    async fn tower(&self) -> TowerCard {
        self.call(tower::profile::load).await.unwrap()
    }

    /// Buys the advised supplies if a boss is next, fights the next floor, and commits the result twice to test that it
    /// pays once. Returns the tokens gained.
    async fn clear_floor(&self) -> u64 {
        let landing = self.tower().await.landing.unwrap();
        let hall = Floor::new(landing.climb.floor).unwrap().hall(&self.content);
        for supply in hall.recommended_supplies.iter().filter(|_| landing.hint.is_some()) {
            self.order(TowerOrder::Buy(supply.clone())).await.unwrap();
        }
        let before = self.tower().await.tokens;
        let (run, setup) = self.order(TowerOrder::StartBattle).await.unwrap().battle.unwrap();
        let (result, _) = play_battle(&setup, BotStyle::Careful, &self.content);
        assert_eq!(result.outcome, BattleOutcome::Cleared, "floor {}", setup.floor);
        self.commit_battle(run, result.clone()).await;
        self.commit_battle(run, result).await;
        self.tower().await.tokens - before
    }

    async fn climb_to(&self, floor: u8) {
        while self.tower().await.landing.unwrap().climb.floor < floor {
            self.clear_floor().await;
        }
    }

    async fn lose(&self) {
        let (run, _) = self.order(TowerOrder::StartBattle).await.unwrap().battle.unwrap();
        self.commit_battle(
            run,
            BattleResult { outcome: BattleOutcome::Wiped, players: vec![(vec![99_999; 3], BTreeMap::new())] },
        )
        .await;
    }

    async fn commit_battle(&self, run: RunId, result: BattleResult) {
        self.call(move |tx, _| battles::commit_result(tx, run, &result, NO_COOLDOWNS)).await.unwrap();
    }

    /// Returns the number of crates held of each kind, in the content's order: the Mythic Crate first, and the Infinity
    /// Crate last.
    async fn crates(&self) -> [u32; 6] {
        let card = self.tower().await;
        std::array::from_fn(|kind| card.crates[kind].owned)
    }

    async fn add_gear(&self, base: &'static str) -> ItemId {
        let loot = self.call(move |tx, hero| {
            let item = Item::plain(items::reserve_ids(tx, 1)?, base, tx.content);
            items::insert_if_new(tx, &item, Holder::Stash(hero)).map(|()| item.id)
        });
        loot.await.unwrap()
    }

    async fn add_animal(&self) -> AnimalId {
        let loot = TowerReward::Animal(NewAnimal { species: "wolf".into(), rarity: Rarity::Rare });
        self.call(move |tx, hero| prizes::grant(tx, hero, &loot, "a test")).await.unwrap();
        self.tower().await.animals.iter().map(|animal| animal.id).max().unwrap()
    }

    async fn assert_ledgers_balance(&self) {
        let sql = "SELECT (SELECT count(*) FROM characters WHERE token <>
                       (SELECT total(amount) FROM ledger WHERE character_id = characters.id AND currency = 'token'))
                   + (SELECT count(*) FROM stock WHERE count <> (SELECT total(amount) FROM stock_ledger AS it
                       WHERE (it.character_id, it.kind, goods) = (stock.character_id, stock.kind, stock.id)))";
        assert_eq!(self.call(move |tx, _| tx.value::<i64>(sql, [])).await, Ok(0));
    }
}

/// Returns a floor's expected tokens and crates, written out independently of the content tables.
fn expected_rewards(floor: u64) -> (u64, [u32; 6]) {
    let pay = (50.0 + 20.0 * floor as f64 + (floor as f64 / 5.0).powi(2) + 1e-9).floor() as u64;
    let (bonus, crates) = match floor {
        5 | 15 | 25 | 35 | 45 => return (pay, [1, 0, 0, 0, 0, 0]),
        55 | 65 | 75 | 85 | 95 => return (pay, [0, 1, 0, 0, 0, 0]),
        10 => (2_000, [0, 1, 0, 0, 0, 0]),
        20 => (5_000, [0, 2, 0, 0, 0, 0]),
        30 => (10_000, [0, 0, 1, 0, 0, 0]),
        40 => (15_000, [0, 1, 1, 0, 0, 0]),
        50 => (25_000, [0, 2, 1, 0, 0, 0]),
        60 => (40_000, [0, 1, 0, 1, 0, 0]),
        70 => (60_000, [0, 2, 0, 1, 0, 0]),
        80 => (80_000, [0, 0, 1, 0, 1, 0]),
        90 => (120_000, [0, 0, 1, 0, 2, 0]),
        100 => (500_000, [0, 0, 0, 0, 2, 1]),
        _ => return (pay, [0; 6]),
    };
    (3 * pay + bonus, crates)
}

#[tokio::test]
async fn two_whole_climbs_each_pay_by_the_tables() {
    let world = TestWorld::with_overpowered_team().await;
    for (cycle, rank) in [(1, "S"), (2, "SS")] {
        world.order(ENTER).await.unwrap();
        let mut paid = BTreeMap::new();
        for floor in (2..=100).filter(|floor| floor % 10 != 1) {
            let before = world.crates().await;
            let tokens = world.clear_floor().await;
            let after = world.crates().await;
            assert_eq!(
                (tokens, std::array::from_fn(|kind| after[kind] - before[kind])),
                expected_rewards(floor),
                "{floor}"
            );
            paid.insert(floor, tokens);
        }
        let TowerCard { record, landing: Some(landing), .. } = world.tower().await else { panic!() };
        assert_eq!((paid[&2], paid[&10], paid.values().sum(), landing.climb.tokens), (90, 2_762, 991_702, 991_702));
        assert_eq!(
            (landing.kind, record.cycles, record.highest_floor, &*record.rank),
            (LandingKind::Summit, cycle, 100, rank)
        );
        assert!(world.order(TowerOrder::StartBattle).await.is_err());
        world.order(TowerOrder::ReturnToTown).await.unwrap();
        assert_eq!(world.tower().await.climbs, []);
    }
    // Every rare drop that was announced is in the stash.
    let card = world.tower().await;
    let profile = world.call(profile::load).await.unwrap();
    let names = |names: Vec<String>| names.into_iter().collect::<std::collections::BTreeSet<_>>();
    assert_eq!(
        names(card.prizes.into_iter().map(|it| it.name).collect()),
        names(profile.stash.into_iter().map(|it| it.name).collect())
    );
    world.assert_ledgers_balance().await;
}

#[tokio::test]
async fn a_floor_cleared_again_pays_tokens_but_no_crate_after_a_wipe_a_new_run_or_a_restart() {
    let mut world = TestWorld::with_overpowered_team().await;
    world.order(ENTER).await.unwrap();
    world.climb_to(6).await;
    let once = world.tower().await.tokens;
    world.lose().await;
    let card = world.tower().await;
    assert_eq!((card.tokens, card.climbs[0].floor, card.climbs[0].tokens), (once, 1, 0));
    world.climb_to(6).await;

    world.order(TowerOrder::Quit { solo: true }).await.unwrap();
    world.order(TowerOrder::Enter { solo: false }).await.unwrap();
    world.climb_to(6).await;

    world.order(TowerOrder::ReturnToCheckpoint).await.unwrap();
    world.store.close().await;
    let database = Database::open(world.folder.path(), StorageKind::Disk, || 0, &Entropy::from_seed([0; 32])).unwrap();
    world.store = Store::start(database, content(), WriterMode::Task).unwrap();
    world.climb_to(6).await;
    assert_eq!((world.tower().await.tokens, world.crates().await), (4 * once, [1, 0, 0, 0, 0, 0]));
}

#[tokio::test]
async fn a_weapon_held_by_an_animal_cannot_be_worn_sold_given_or_lost() {
    let world = TestWorld::with_balances(0, 0).await;
    let sword = world.add_gear("mace").await;
    let helm = world.add_gear("masque").await;
    let [fox, badger] = [1, 2].map(AnimalId);
    let unarmed = world.tower().await.animals.remove(0).stats;
    assert!(world.order(TowerOrder::SetWeapon(fox, Some(helm))).await.is_err());
    world.order(TowerOrder::SetWeapon(fox, Some(sword))).await.unwrap();
    assert_ne!(world.tower().await.animals[0].stats, unarmed);

    assert!(world.order(TowerOrder::SetWeapon(badger, Some(sword))).await.is_err());
    assert!(world.call(move |tx, hero| stash::equip(tx, hero, sword)).await.is_err());
    assert!(world.call(move |tx, hero| trade::sell(tx, hero, &[sword])).await.is_err());
    assert!(world.call(move |tx, hero| stash::discard(tx, hero, sword)).await.is_err());
    assert!(world.call(move |tx, hero| stash::give(tx, hero, sword, hero)).await.is_err());
    let (run, setup) = world.enter(1, "unstable").await.unwrap().unwrap();
    assert!(setup.roster[0].worn.iter().all(|item| item.id != sword));
    assert!(world.order(TowerOrder::SetWeapon(fox, None)).await.is_err() && world.order(ENTER).await.is_err());
    let outcome = RunOutcome::Died { killer: "Rattler".into() };
    let destroyed = setup.roster[0].worn.clone();
    world
        .commit_result(run, RunResult { outcome, worn: vec![], destroyed, ..world.extraction_result(&setup, 0) })
        .await;
    world.take_report().await;

    assert_eq!(world.tower().await.animals[0].weapon.as_ref().map(|weapon| weapon.id), Some(sword));
    world.order(TowerOrder::SetTeamSlot(fox, None)).await.unwrap();
    world.order(TowerOrder::Release(fox)).await.unwrap();
    world.call(move |tx, hero| stash::equip(tx, hero, sword)).await.unwrap();
    assert!(world.order(TowerOrder::SetWeapon(badger, Some(sword))).await.is_err());
    assert_eq!(
        world.call(profile::load).await.unwrap().worn.iter().find(|it| it.slot == Slot::Weapon).unwrap().id,
        sword
    );
}

#[tokio::test]
async fn an_animal_from_a_cage_is_kept_only_after_an_extraction() {
    let world = TestWorld::with_balances(0, 0).await;
    for (request, outcome, animal_count) in [(1, RunOutcome::Withdrew, 3), (2, RunOutcome::Extracted, 4)] {
        let (run, setup) = world.enter(request, "unstable").await.unwrap().unwrap();
        let animals = vec![NewAnimal { species: "lynx".into(), rarity: Rarity::Epic }];
        world.commit_result(run, RunResult { outcome, animals, ..world.extraction_result(&setup, 0) }).await;
        assert_eq!(
            (&*world.take_report().await.animals[0].name, world.tower().await.animals.len()),
            ("Lynx", animal_count)
        );
    }
}

#[tokio::test]
async fn a_team_changes_only_on_a_safe_floor_and_that_counts_in_the_next_fight() {
    let world = TestWorld::with_overpowered_team().await;
    let wolf = world.add_animal().await;
    world.order(ENTER).await.unwrap();
    assert!(world.enter(1, "unstable").await.is_err());
    world.order(TowerOrder::SetTeamSlot(wolf, Some(1))).await.unwrap();
    let (run, setup) = world.order(TowerOrder::StartBattle).await.unwrap().battle.unwrap();
    assert_eq!(setup.squad[0].animals.iter().map(|it| it.0.id.0).collect::<Vec<_>>(), [1, wolf.0, 3]);
    assert_eq!(refusal(world.order(TowerOrder::Buy("speed".into())).await), TowerRefusal::InBattle.into());

    world
        .commit_battle(
            run,
            BattleResult { outcome: BattleOutcome::Cleared, players: vec![(vec![0, 99_999, 7], BTreeMap::new())] },
        )
        .await;
    for order in [TowerOrder::SetTeamSlot(AnimalId(2), Some(1)), TowerOrder::Train(wolf), TowerOrder::ReturnToTown] {
        assert_eq!(refusal(world.order(order).await), TowerRefusal::NotOnSafeFloor.into());
    }
    let (_, setup) = world.order(TowerOrder::StartBattle).await.unwrap().battle.unwrap();
    assert_eq!(setup.squad[0].animals.iter().map(|it| it.1).collect::<Vec<_>>(), [0, 99_999, 7]);
}

#[tokio::test]
async fn the_shop_training_and_crates_take_exactly_their_price() {
    let world = TestWorld::with_balances(2500, 0).await;
    let refusal = async |order| refusal(world.order(order).await);
    assert_eq!(
        refusal(TowerOrder::Buy("healing_orb_1".into())).await,
        TowerRefusal::NotEnoughTokens { shortfall: 90 }.into()
    );
    for order in [
        TowerOrder::Exchange,
        TowerOrder::Exchange,
        TowerOrder::Buy("healing_orb_1".into()),
        TowerOrder::Train(AnimalId(1)),
    ] {
        world.order(order).await.unwrap();
    }
    assert_eq!(
        refusal(TowerOrder::Exchange).await,
        StoreRefusal::NotEnough { currency: Currency::Crux, shortfall: 500 }
    );
    assert_eq!(
        refusal(TowerOrder::OpenCrate("mythic".into())).await,
        TowerRefusal::CrateNotOwned { name: "Mythic Crate".into() }.into()
    );
    assert_eq!(refusal(TowerOrder::Train(AnimalId(9))).await, TowerRefusal::NoSuchAnimal.into());
    let card = world.tower().await;
    assert_eq!(
        (card.tokens, card.supplies[0].owned, card.animals[0].level.current, card.animals[0].train_cost),
        (276, 1, 2, Some(46))
    );
    let prices: Vec<u32> = card.supplies.iter().map(|supply| supply.card.price).collect();
    assert_eq!(prices, [90, 180, 300, 120, 240, 360, 180, 420, 400, 400, 500, 300]);
    world.assert_ledgers_balance().await;
}

#[tokio::test]
async fn a_crate_gives_one_prize_and_cannot_be_opened_without_room() {
    let world = TestWorld::with_overpowered_team().await;
    world.order(ENTER).await.unwrap();
    world.climb_to(11).await;
    let owned = async || world.tower().await.animals.len() + world.call(profile::load).await.unwrap().stash.len();
    let before = owned().await;
    world.order(TowerOrder::OpenCrate("mythic".into())).await.unwrap();
    assert_eq!((owned().await, &*world.tower().await.prizes[0].source), (before + 1, "Mythic Crate"));
    while world.tower().await.animals.len() < 48 {
        world.add_animal().await;
    }
    assert_eq!(refusal(world.order(TowerOrder::OpenCrate("legendary".into())).await), TowerRefusal::StableFull.into());
    assert_eq!(world.crates().await, [0, 1, 0, 0, 0, 0]);
}

#[tokio::test]
async fn the_summary_keeps_the_highest_floor_and_reports_its_loss() {
    let world = TestWorld::with_balances(0, 0).await;
    let holdings = || world.call(|tx, _| Ok(summary::holdings(tx.db, None)?));
    let kept = holdings().await.unwrap();
    world.call(|tx, _| tx.execute("UPDATE characters SET highest = 12", [])).await.unwrap();
    let json = serde_json::to_string(&holdings().await.unwrap()).unwrap();
    assert!(json.contains(r#""experience":0,"highest_floor":12,"amounts":"#), "{json}");
    let before: Vec<summary::Holdings> = serde_json::from_str(&json).unwrap();
    assert_eq!(summary::losses(&before, &kept), ["Wren has lost: the Tower record of floor 12."]);
}

#[tokio::test]
async fn a_bosss_answer_is_told_only_after_a_loss_to_that_boss() {
    let world = TestWorld::with_overpowered_team().await;
    let advice = async || {
        let landing = world.tower().await.landing.unwrap();
        (landing.advice.is_some(), landing.advised_supplies)
    };
    world.order(ENTER).await.unwrap();
    world.lose().await;
    world.climb_to(9).await;
    assert_eq!(advice().await, (false, vec![]));
    world.lose().await;
    assert_eq!(advice().await, (true, vec!["deep_focus".into()]));
    world.climb_to(11).await;
    assert_eq!(advice().await, (false, vec![]));

    world.order(TowerOrder::Quit { solo: true }).await.unwrap();
    world.order(ENTER).await.unwrap();
    assert!(advice().await.0);
}

#[tokio::test]
async fn an_upgraded_character_keeps_the_answers_of_the_bosses_that_it_has_passed_or_is_retrying() {
    let world = TestWorld::with_overpowered_team().await;
    world.order(ENTER).await.unwrap();
    let floors = world.call(|tx, _| {
        tx.execute("UPDATE characters SET highest = 29", [])?;
        tx.execute("UPDATE climbs SET floor = 29, retrying = 1", [])?;
        let backfill = schema::MIGRATIONS[3].split_once(';').unwrap().1;
        tx.execute(backfill, [])?;
        tx.rows("SELECT floor FROM boss_answers", [], |row| row.get::<_, u8>("floor"))
    });
    assert_eq!(floors.await.unwrap(), [10, 20, 30]);
}

#[tokio::test]
async fn on_a_landing_an_orb_heals_and_a_staff_revives_and_nothing_is_spent_in_vain() {
    let world = TestWorld::with_overpowered_team().await;
    world.order(ENTER).await.unwrap();
    world.climb_to(8).await;
    world.call(|tx, _| tx.execute("UPDATE climbers SET wounds = '[700, 999999]'", [])).await.unwrap();
    for supply in ["healing_orb_1", "resurrection_staff_1", "barrier_1"] {
        world.order(TowerOrder::Buy(supply.into())).await.unwrap();
    }
    let me = async || world.tower().await.landing.unwrap().climb.members.remove(0);
    let name = me().await.name;
    let use_on = async |supply: &str, member: &str, animal| {
        let order = TowerOrder::UseSupply { supply: supply.into(), member: member.into(), animal };
        world.order(order).await.map(drop).map_err(|error| error.to_string())
    };
    for (supply, member, animal, refusal) in [
        ("healing_orb_1", &*name, 1, TowerRefusal::SupplyWouldNotHelp),
        ("healing_orb_1", &name, 2, TowerRefusal::SupplyWouldNotHelp),
        ("resurrection_staff_1", &name, 0, TowerRefusal::SupplyWouldNotHelp),
        ("barrier_1", &name, 0, TowerRefusal::SupplyWouldNotHelp),
        ("healing_orb_2", &name, 0, TowerRefusal::SupplyNotOwned),
        ("healing_orb_1", &name, 3, TowerRefusal::NoSuchAnimal),
        ("healing_orb_1", "Stranger", 0, TowerRefusal::NoSuchMember),
    ] {
        assert_eq!(use_on(supply, member, animal).await, Err(refusal.to_string()));
    }
    use_on("healing_orb_1", &name, 0).await.unwrap();
    use_on("resurrection_staff_1", &name, 1).await.unwrap();
    assert_eq!(use_on("healing_orb_1", &name, 0).await, Err(TowerRefusal::SupplyNotOwned.to_string()));

    let health: Vec<_> = me().await.animals.iter().map(|animal| animal.health).collect();
    assert_eq!((health[0].max - health[0].current, health[1].current), (200, health[1].max / 4));
    world.assert_ledgers_balance().await;
}
