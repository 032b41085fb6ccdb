//! Tests of the Tower rules that apply on every floor.

use protocol::{ItemId, Rarity};

use super::*;
use crate::progression::item::Item;

/// Returns a strong team whose animals are missing this much health.
fn wounded(wounds: [u32; 3]) -> PlayerSetup {
    let mut player = with_supplies(TeamPreset::Of(Rarity::Legendary));
    for (animal, wounds) in player.animals.iter_mut().zip(wounds) {
        animal.1 = wounds;
    }
    player
}

#[test]
fn a_guard_cuts_damage_to_a_quarter_and_a_barrier_halves_it() {
    let loss = |respond: &dyn Fn(&mut TestBattle)| {
        let mut fight = TestBattle::start(22, vec![with_supplies(TeamPreset::Best)]);
        let full_health = fight.health(0);
        fight.advance_until(|state| state.enemies[0].attack.is_some_and(|blow| blow.windup.end == state.tick));
        respond(&mut fight);
        fight.advance_until(|state| state.enemies[0].attack.is_none());
        full_health - fight.health(0)
    };
    let full = loss(&|_| ());
    assert_eq!(
        [loss(&|it| it.act(0, BattleAction::Defend)), loss(&|it| it.use_supply(0, "barrier_1", 0))],
        [full / 4, full / 2]
    );
}

#[test]
fn an_action_waits_for_its_cooldown_and_a_slightly_early_one_is_buffered() {
    let mut fight = TestBattle::start(49, vec![with_supplies(TeamPreset::Of(Rarity::Common))]);
    fight.step(&vec![(Seat(0), Input::Command(Command::Act(BattleAction::Attack(0)))); 4]);
    let once = fight.enemy_health();
    let ready = fight.state().cooldowns[Cooldown::Attack as usize].ready_tick;
    assert_eq!(ready, fight.state().tick + 15);
    fight.act(0, BattleAction::Attack(0));
    fight.advance_until(|state| state.tick + 3 == ready);
    fight.act(0, BattleAction::Attack(0));
    assert_eq!(fight.enemy_health(), once);
    fight.advance(2);
    assert!(fight.enemy_health() < once);
}

#[test]
fn only_the_living_attack_and_only_the_leads_weapon_drains() {
    let strike = |wounds, lead| {
        let mut player = wounded(wounds);
        for (animal, _) in &mut player.animals {
            animal.weapon = None;
        }
        player.animals[1].0.weapon = Some(Item::plain(ItemId(1), "pendulum_blade", &content()));
        let mut fight = TestBattle::start(99, vec![player]);
        let ours = fight.health(0);
        let theirs = fight.enemy_health();
        fight.step(
            &[BattleAction::Lead(lead), BattleAction::Attack(0)]
                .map(|act| (Seat(0), Input::Command(Command::Act(act)))),
        );
        (theirs - fight.enemy_health(), fight.health(0) - ours)
    };
    let [(all, drained), (_, undrained), (fewer, _)] =
        [strike([9, 900, 9], 1), strike([9, 900, 9], 0), strike([9, 900, 99_999], 1)];
    assert!(drained == all * 6 / 100 && undrained == 0 && fewer < all * 4 / 5, "{all} {drained} {fewer}");
}

#[test]
fn healing_spends_the_best_fitting_orb_on_the_most_hurt_animal_of_either_player() {
    for (wound, orb, healed) in
        [(400, "healing_orb_1", 400), (501, "healing_orb_2", 501), (2600, "healing_orb_3", 2000)]
    {
        let mut fight = TestBattle::start(2, vec![wounded([0; 3]), wounded([10, wound, 99_999])]);
        let before = fight.state().players[1].health.clone();
        fight.act(0, BattleAction::Heal(0));
        assert!(fight.state().supplies.iter().all(|&left| left == 3), "nobody was hurt");
        fight.act(0, BattleAction::Heal(1));
        assert_eq!(fight.state().players[1].health, [before[0], before[1] + healed, 0].into());
        assert_eq!(fight.state().supplies[supply(orb)], 2);
    }
}

#[test]
fn a_staff_revives_an_allys_animal_and_the_result_counts_it_once() {
    let mut fight = TestBattle::start(2, vec![wounded([0; 3]), wounded([0, 99_999, 0])]);
    fight.use_supply(0, "resurrection_staff_2", 0);
    fight.use_supply(0, "resurrection_staff_2", 1);
    let max_health = wounded([0; 3]).animals[1].0.max_health(&content());
    assert_eq!(fight.state().players[1].health[1], max_health / 2);
    fight.step(&[0, 1].map(|seat| (Seat(seat), Input::Command(Command::Act(BattleAction::Attack(seat))))));
    let BattleResult { outcome, players } = fight.result.unwrap();
    let spent: Vec<_> = players.iter().flat_map(|(_, spent)| spent).filter(|(_, count)| **count > 0).collect();
    assert_eq!(
        (outcome, &players[1].0, spent),
        (BattleOutcome::Cleared, &vec![0, max_health - max_health / 2, 0], vec![(&"resurrection_staff_2".into(), &1)])
    );
}

#[test]
fn invalid_inputs_do_nothing() {
    let mut fight = TestBattle::start(2, vec![wounded([5, 0, 99_999])]);
    let before = fight.state();
    let acts = [
        BattleAction::Attack(9),
        BattleAction::Heal(7),
        BattleAction::Lead(2),
        BattleAction::Lead(200),
        BattleAction::Use { supply: 99, player: 0 },
        BattleAction::Use { supply: 6, player: 9 },
    ];
    fight.step(&acts.map(|act| (Seat(0), Input::Command(Command::Act(act)))));
    fight.step(&[(Seat(5), Input::Command(Command::Act(BattleAction::Defend))), (Seat(0), Input::ResultCommitted)]);
    assert_eq!(BattleState { tick: before.tick, ..fight.state() }, before);
}

#[test]
fn a_win_is_not_shown_until_it_is_stored() {
    let mut fight = TestBattle::start(2, vec![with_supplies(TeamPreset::Best)]);
    fight.act(0, BattleAction::Attack(0));
    fight.advance(100);
    assert_eq!(
        (fight.outcome(), fight.state().stage, fight.battle.is_over()),
        (Some(BattleOutcome::Cleared), BattleStage::Intermission, false)
    );
    fight.step(&[(Seat(0), Input::ResultCommitted)]);
    assert_eq!(fight.state().stage, BattleStage::Won);
}

#[test]
fn a_disconnect_pauses_a_solo_battle_for_fifteen_seconds_but_not_a_squads() {
    let mut fight = TestBattle::start(9, vec![with_supplies(TeamPreset::Starter)]);
    fight.step(&[(Seat(0), Input::Disconnected)]);
    let paused = fight.state();
    fight.advance(149);
    assert_eq!((fight.state(), fight.outcome()), (paused, None));
    fight.advance(1);
    assert_eq!(fight.outcome(), Some(BattleOutcome::Abandoned));

    let mut fight = TestBattle::start(9, vec![with_supplies(TeamPreset::Starter); 2]);
    let full_health = fight.health(0);
    fight.step(&[(Seat(0), Input::Disconnected)]);
    fight.advance(160);
    assert!(fight.health(0) < full_health && fight.outcome().is_none());
}

#[test]
fn an_idle_battle_times_out_after_six_minutes() {
    let mut sources = Sources::embedded();
    let calm = sources.get("content/tower.toml").unwrap().replace("fury = 5", "fury = 0");
    sources.set("content/tower.toml", &calm);
    let setup = Setup { seed: 1.into(), floor: 2, squad: vec![with_supplies(TeamPreset::Best)] };
    let mut fight = TestBattle {
        battle: Battle::new(&setup, Arc::new(Content::load(&sources).unwrap())).unwrap(),
        result: None,
        events: Vec::new(),
    };
    fight.step(&[(Seat(0), Input::Connected)]);
    fight.advance(50);
    fight.act(0, BattleAction::Defend);
    fight.act(0, BattleAction::Attack(9));
    fight.advance(3597);
    assert_eq!(fight.outcome(), None);
    fight.advance(1);
    assert_eq!(fight.outcome(), Some(BattleOutcome::Abandoned));
}

#[test]
fn there_are_one_to_four_enemies_that_scale_with_floor_and_squad() {
    let health =
        |number, players| TestBattle::start(number, vec![with_supplies(TeamPreset::Best); players]).enemy_health();
    assert!(health(2, 1) < health(12, 1) && health(12, 1) < health(12, 3) && health(10, 3) / 3 == health(10, 1));
    let content = content();
    let counts = Floor::all().filter(|it| !it.is_safe()).flat_map(|it| {
        [1, 2, 3].map(|players| it.pick_enemies(players, &content, &mut Rng::new(1.into(), RngStream::Combat)).len())
    });
    assert_eq!(counts.collect::<std::collections::BTreeSet<_>>(), [1, 2, 3, 4].into());
}

#[test]
fn crates_match_their_odds_and_drop_every_animal_and_every_unique_of_no_boss() {
    let content = content();
    let mut rng = Rng::new(1.into(), RngStream::Loot);
    let mut names = std::collections::BTreeSet::new();
    for kind in &content.tower.crates {
        let prizes: Vec<_> =
            (0..4000).map(|_| open_crate(kind, ItemId(1), &content, &mut rng).prize("", &content)).collect();
        let percent =
            |is_counted: &dyn Fn(&protocol::Prize) -> bool| prizes.iter().filter(|it| is_counted(it)).count() / 40;
        for (rarity, odds) in Rarity::ALL.into_iter().zip(kind.odds) {
            assert!(percent(&|prize| prize.rarity == rarity).abs_diff(odds.into()) <= 3, "{}", kind.id);
        }
        assert!(percent(&|prize| prize.is_animal).abs_diff(kind.animal.into()) <= 3);
        names.extend(prizes.into_iter().map(|prize| prize.name));
    }
    let uniques = content.uniques.values().filter(|unique| unique.boss.is_none());
    let everything = content.animals.values().map(|it| &it.name).chain(uniques.map(|it| &it.name));
    for name in everything {
        assert!(names.contains(name), "{name}");
    }
}

#[test]
fn ranks_follow_the_record() {
    let ranks = [(9, 0), (10, 0), (29, 0), (30, 0), (50, 0), (70, 0), (90, 0), (100, 0), (100, 1), (100, 2)];
    assert_eq!(
        ranks.map(|(highest, cycles)| rank(highest, cycles)),
        ["F", "E", "E", "D", "C", "B", "A", "S", "S", "SS"]
    );
}
