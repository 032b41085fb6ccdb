//! Tests of the Tower rules that apply on every floor.

use protocol::{Cooldown, ItemId, Rarity};

use super::*;
use crate::item::Item;

/// Returns a strong team whose animals are missing this much health.
fn wounded(wounds: [u32; 3]) -> Challenger {
    let mut challenger = stocked(Team::Of(Rarity::Legendary));
    challenger.animals.iter_mut().zip(wounds).for_each(|(animal, wounds)| animal.1 = wounds);
    challenger
}

#[test]
fn a_guard_cuts_a_blow_to_a_quarter_and_a_barrier_halves_it() {
    let loss = |answer: &dyn Fn(&mut Bout)| {
        let mut bout = Bout::begin(42, vec![stocked(Team::Best)]);
        let whole = bout.health(0);
        bout.until(|state| state.foes[0].blow.is_some_and(|blow| blow.windup.1 == state.tick));
        answer(&mut bout);
        bout.until(|state| state.foes[0].blow.is_none());
        whole - bout.health(0)
    };
    let full = loss(&|_| ());
    assert_eq!([loss(&|it| it.act(0, Act::Defend)), loss(&|it| it.spend(0, "barrier_1", 0))], [full / 4, full / 2]);
}

#[test]
fn an_act_waits_for_its_cooldown_and_one_that_is_a_moment_early_is_kept() {
    let mut bout = Bout::begin(49, vec![stocked(Team::Of(Rarity::Common))]);
    bout.step(&vec![(Seat(0), Input::Act(Act::Attack(0))); 4]);
    let (once, ready) = (bout.foes_health(), bout.state().cooldowns[Cooldown::Attack as usize].0);
    assert_eq!(ready, bout.state().tick + 15);
    bout.act(0, Act::Attack(0));
    bout.until(|state| state.tick + 3 == ready);
    bout.act(0, Act::Attack(0));
    assert_eq!(bout.foes_health(), once);
    bout.pass(2);
    assert!(bout.foes_health() < once);
}

#[test]
fn only_the_living_attack_and_only_the_leads_weapon_drains() {
    let strike = |wounds, lead| {
        let mut challenger = wounded(wounds);
        challenger.animals.iter_mut().for_each(|(animal, _)| animal.weapon = None);
        challenger.animals[1].0.weapon = Some(Item::plain(ItemId(1), "pendulum_blade", &content()));
        let mut bout = Bout::begin(99, vec![challenger]);
        let (ours, theirs) = (bout.health(0), bout.foes_health());
        bout.step(&[Act::Lead(lead), Act::Attack(0)].map(|act| (Seat(0), Input::Act(act))));
        (theirs - bout.foes_health(), bout.health(0) - ours)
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
        let mut bout = Bout::begin(2, vec![wounded([0; 3]), wounded([10, wound, 99_999])]);
        let before = bout.state().players[1].health.clone();
        bout.act(0, Act::Heal(0));
        assert!(bout.state().supplies.iter().all(|&left| left == 3), "nobody was hurt");
        bout.act(0, Act::Heal(1));
        assert_eq!(bout.state().players[1].health, [before[0], before[1] + healed, 0].into());
        assert_eq!(bout.state().supplies[supply(orb)], 2);
    }
}

#[test]
fn a_staff_raises_an_allys_animal_and_the_verdict_counts_it_once() {
    let mut bout = Bout::begin(2, vec![wounded([0; 3]), wounded([0, 99_999, 0])]);
    bout.spend(0, "resurrection_staff_2", 0);
    bout.spend(0, "resurrection_staff_2", 1);
    let most = wounded([0; 3]).animals[1].0.health(&content());
    assert_eq!(bout.state().players[1].health[1], most / 2);
    bout.step(&[0, 1].map(|seat| (Seat(seat), Input::Act(Act::Attack(seat)))));
    let Verdict { ending, players } = bout.verdict.unwrap();
    let spent: Vec<_> = players.iter().flat_map(|(_, spent)| spent).filter(|(_, count)| **count > 0).collect();
    assert_eq!(
        (ending, &players[1].0, spent),
        (Ending::Cleared, &vec![0, most - most / 2, 0], vec![(&"resurrection_staff_2".into(), &1)])
    );
}

#[test]
fn nonsense_does_nothing() {
    let mut bout = Bout::begin(2, vec![wounded([5, 0, 99_999])]);
    let before = bout.state();
    let acts = [
        Act::Attack(9),
        Act::Heal(7),
        Act::Lead(2),
        Act::Lead(200),
        Act::Use { supply: 99, player: 0 },
        Act::Use { supply: 6, player: 9 },
    ];
    bout.step(&acts.map(|act| (Seat(0), Input::Act(act))));
    bout.step(&[(Seat(5), Input::Act(Act::Defend)), (Seat(0), Input::Settled)]);
    assert_eq!(BattleState { tick: before.tick, ..bout.state() }, before);
}

#[test]
fn a_win_is_not_shown_until_it_is_stored() {
    let mut bout = Bout::begin(2, vec![stocked(Team::Best)]);
    bout.act(0, Act::Attack(0));
    bout.pass(100);
    assert_eq!(
        (bout.ending(), bout.state().stage, bout.battle.is_over()),
        (Some(Ending::Cleared), BattleStage::Lull, false)
    );
    bout.step(&[(Seat(0), Input::Settled)]);
    assert_eq!(bout.state().stage, BattleStage::Won);
}

#[test]
fn a_lone_players_fight_stands_still_for_fifteen_seconds_and_a_squads_goes_on() {
    let mut bout = Bout::begin(9, vec![stocked(Team::Starter)]);
    bout.step(&[(Seat(0), Input::Disconnected)]);
    let paused = bout.state();
    bout.pass(149);
    assert_eq!((bout.state(), bout.ending()), (paused, None));
    bout.pass(1);
    assert_eq!(bout.ending(), Some(Ending::Abandoned));

    let mut bout = Bout::begin(9, vec![stocked(Team::Starter); 2]);
    let whole = bout.health(0);
    bout.step(&[(Seat(0), Input::Disconnected)]);
    bout.pass(160);
    assert!(bout.health(0) < whole && bout.ending().is_none());
}

#[test]
fn six_minutes_without_an_act_end_a_fight_that_nothing_else_would() {
    let mut sources = crate::content::Sources::embedded();
    let calm = sources.get("content/tower.toml").unwrap().replace("fury = 5", "fury = 0");
    sources.set("content/tower.toml", &calm);
    let setup = Setup { seed: 1.into(), floor: 2, squad: vec![stocked(Team::Best)] };
    let mut bout =
        Bout { battle: Battle::new(&setup, Arc::new(Content::load(&sources).unwrap())).unwrap(), verdict: None };
    bout.step(&[(Seat(0), Input::Connected)]);
    bout.pass(50);
    bout.act(0, Act::Defend);
    bout.act(0, Act::Attack(9));
    bout.pass(3597);
    assert_eq!(bout.ending(), None);
    bout.pass(1);
    assert_eq!(bout.ending(), Some(Ending::Abandoned));
}

#[test]
fn foes_number_one_to_four_and_grow_with_floor_and_squad() {
    let health = |number, players| Bout::begin(number, vec![stocked(Team::Best); players]).foes_health();
    assert!(health(2, 1) < health(12, 1) && health(12, 1) < health(12, 3) && health(10, 3) / 3 == health(10, 1));
    let crowds = Floor::all().filter(|it| !it.is_safe()).flat_map(|it| [1, 2, 3].map(|players| it.crowd(players)));
    assert_eq!(crowds.collect::<std::collections::BTreeSet<_>>(), [1, 2, 3, 4].into());
}

#[test]
fn crates_keep_the_odds_that_they_show_and_hold_what_is_found_nowhere_else() {
    let (content, mut dice, mut names) =
        (content(), Dice::new(1.into(), Stream::Loot), std::collections::BTreeSet::new());
    for kind in &content.tower.crates {
        let prizes: Vec<_> =
            (0..4000).map(|_| open_crate(kind, ItemId(1), &content, &mut dice).prize("", &content)).collect();
        let percent =
            |is_counted: &dyn Fn(&protocol::Prize) -> bool| prizes.iter().filter(|it| is_counted(it)).count() / 40;
        for (rarity, odds) in Rarity::ALL.into_iter().zip(kind.odds) {
            assert!(percent(&|prize| prize.rarity == rarity).abs_diff(odds.into()) <= 3, "{}", kind.id);
        }
        assert!(percent(&|prize| prize.is_animal).abs_diff(kind.animal.into()) <= 3);
        names.extend(prizes.into_iter().map(|prize| prize.name));
    }
    let everything = content.animals.values().map(|it| &it.name).chain(content.uniques.values().map(|it| &it.name));
    everything.for_each(|name| assert!(names.contains(name), "{name}"));
}

#[test]
fn ranks_follow_the_record() {
    let ranks = [(9, 0), (10, 0), (29, 0), (30, 0), (50, 0), (70, 0), (90, 0), (100, 0), (100, 1), (100, 2)];
    assert_eq!(
        ranks.map(|(highest, cycles)| rank(highest, cycles)),
        ["F", "E", "E", "D", "C", "B", "A", "S", "S", "SS"]
    );
}
