//! Tests of each Tower boss: the whole battle, and its mechanic alone.

use protocol::{Cooldown, Rarity, Window};

use super::super::simulation::{fight, shop};
use super::*;

/// Checks on eight seeds that a team suited to this floor, with the advised supplies, wins if it counters the mechanic
/// and is wiped if it ignores it.
fn check(number: u8, team: Team) {
    let mut challenger = challenger(team, &content(), &mut Dice::new(1.into(), Stream::Muster));
    shop(&mut challenger, &mut 100_000, floor(number), &content());
    for seed in 0..8 {
        let setup = Setup { seed: seed.into(), floor: number, squad: vec![challenger.clone()] };
        let endings = [Style::Wary, Style::Heedless].map(|style| fight(&setup, style, &content()).0.ending);
        assert_eq!(endings, [Ending::Cleared, Ending::Wiped], "floor {number}, seed {seed}");
    }
}

macro_rules! bosses {
    ($($name:ident: $floor:literal, $team:expr;)*) => {
        mod falls_to_the_right_play_and_wipes_a_team_that_ignores_it {
            use super::*;
            $(#[test] fn $name() { check($floor, $team) })*
        }
    };
}

bosses! {
    the_statue: 10, Team::Starter;
    the_listener: 20, Team::Of(Rarity::Common);
    the_crusher: 30, Team::Of(Rarity::Uncommon);
    the_weeper: 40, Team::Of(Rarity::Rare);
    the_timekeeper: 50, Team::Of(Rarity::Rare);
    the_mirror: 60, Team::Of(Rarity::Epic);
    the_illusionist: 70, Team::Of(Rarity::Epic);
    the_puppeteer: 80, Team::Of(Rarity::Legendary);
    the_wheel: 90, Team::Best;
    the_king: 100, Team::Best;
}

fn pair(floor: u8, team: Team) -> Bout {
    Bout::begin(floor, vec![stocked(team), stocked(team)])
}

#[test]
fn the_countdown_kills_only_those_without_deep_focus() {
    let mut bout = pair(10, Team::Best);
    bout.spend(0, "deep_focus", 0);
    let Tell::Gaze((_, end)) = bout.tell() else { panic!() };
    bout.until(|state| state.tick == end - 1);
    assert!(bout.health(1) > 0);
    bout.pass(1);
    assert!(bout.health(0) > 0 && bout.health(1) == 0);
}

#[test]
fn an_attack_without_stealth_kills_the_attacker_and_a_guard_does_not() {
    let mut bout = pair(20, Team::Of(Rarity::Rare));
    let whole = bout.foes_health();
    bout.act(1, Act::Defend);
    bout.pass(8);
    assert!(bout.health(1) > 0);
    bout.act(1, Act::Attack(0));
    assert_eq!((bout.health(1), bout.foes_health()), (0, whole));
    bout.spend(0, "stealth", 0);
    bout.act(0, Act::Attack(0));
    assert!(bout.health(0) > 0 && bout.foes_health() < whole);
}

#[test]
fn the_marked_player_is_crushed_unless_behind_a_guard_or_a_barrier() {
    let mut bout = pair(30, Team::Best);
    let (Tell::Mark(marked), whole) = (bout.tell(), bout.health(0)) else { panic!() };
    let mut loss = |answer: &dyn Fn(&mut Bout)| {
        bout.until(|state| state.foes[0].blow.is_some_and(|blow| blow.windup.1 == state.tick + 1));
        let before = bout.health(marked.into());
        answer(&mut bout);
        bout.until(|state| state.foes[0].blow.is_none());
        (before - bout.health(marked.into())) * 100 / whole
    };
    let losses = [loss(&|_| ()), loss(&|it| it.act(marked, Act::Defend)), loss(&|it| it.spend(marked, "barrier_1", 0))];
    assert_eq!((losses, bout.health(usize::from(1 - marked))), ([40, 3, 3], whole));
}

#[test]
fn any_act_but_a_potion_enrages_the_weeper_and_kills_the_actor() {
    for act in [Act::Attack(0), Act::Defend, Act::Use { supply: supply("barrier_1") as u8, player: 1 }] {
        let mut bout = pair(40, Team::Best);
        bout.spend(1, "speed", 1);
        bout.spend(0, "mind_sight", 0);
        bout.pass(15);
        bout.act(0, act);
        assert_eq!(bout.tell(), Tell::Shame { is_enraged: false });
        bout.act(1, act);
        assert!(bout.health(0) > 0 && bout.health(1) == 0 && bout.tell() == Tell::Shame { is_enraged: true });
    }
}

#[test]
fn haste_stretches_cooldowns_and_patience_or_speed_eases_them() {
    let mut bout = Bout::begin(50, vec![stocked(Team::Of(Rarity::Epic))]);
    let attack_after = |bout: &mut Bout, wait| {
        bout.until(|state| state.tick + 1 >= state.cooldowns[Cooldown::Attack as usize].0 + wait);
        bout.act(0, Act::Attack(0));
        bout.state().cooldowns[Cooldown::Attack as usize].1
    };
    assert_eq!([6, 0, 0, 6].map(|wait| attack_after(&mut bout, wait)), [21, 30, 39, 30]);
    bout.spend(0, "speed", 0);
    assert_eq!([0, 0].map(|wait| attack_after(&mut bout, wait)), [5, 5]);
}

#[test]
fn the_mirror_reflects_only_once_it_has_given_warning() {
    let mut bout = Bout::begin(60, vec![stocked(Team::Of(Rarity::Epic))]);
    for (window, hurts_the_boss) in [(Window::Closing, true), (Window::Shut, false)] {
        bout.until(|state| {
            matches!(state.tell, Some((_, Tell::Mirror(it, _))) if it == window) && state.tick >= state.cooldowns[0].0
        });
        let (ours, theirs) = (bout.health(0), bout.foes_health());
        bout.act(0, Act::Attack(0));
        assert_eq!((bout.foes_health() < theirs, bout.health(0) < ours * 85 / 100), (hurts_the_boss, !hurts_the_boss));
    }
}

#[test]
fn one_figure_casts_a_shadow_it_moves_and_a_copy_hurts() {
    let mut bout = Bout::begin(70, vec![stocked(Team::Of(Rarity::Epic))]);
    let real = |state: &BattleState| state.foes.iter().position(|foe| foe.has_shadow).unwrap() as u8;
    let (first, ours, theirs) = (real(&bout.state()), bout.health(0), bout.foes_health());
    assert!(bout.state().foes.iter().all(|foe| foe.health == Some(theirs)));
    bout.act(0, Act::Attack((first + 1) % 3));
    assert!(bout.health(0) < ours && bout.foes_health() == theirs);
    bout.until(|state| real(state) != first);
    bout.act(0, Act::Attack(real(&bout.state())));
    assert!(bout.foes_health() < theirs);
}

#[test]
fn taut_strings_turn_an_attack_on_the_squad_and_an_orb_on_the_boss() {
    let mut bout = Bout::begin(80, vec![stocked(Team::Best)]);
    bout.act(0, Act::Attack(0));
    bout.until(|state| matches!(state.tell, Some((_, Tell::Strings(Window::Shut, _)))));
    let (ours, theirs) = (bout.health(0), bout.foes_health());
    bout.act(0, Act::Attack(0));
    let hurt = bout.health(0);
    assert!(hurt < ours && bout.foes_health() == theirs);
    bout.act(0, Act::Heal(0));
    assert!(bout.health(0) <= hurt && bout.foes_health() > theirs);
}

#[test]
fn the_wheel_mends_every_six_seconds_unless_a_fifth_is_dealt_in_between() {
    for has_speed in [false, true] {
        let mut bout = Bout::begin(90, vec![stocked(Team::Best)]);
        let whole = bout.foes_health();
        if has_speed {
            bout.spend(0, "speed", 0);
        }
        while matches!(bout.tell(), Tell::Regrowth { is_broken: false, span: (_, end), .. } if bout.state().tick + 1 < end)
        {
            bout.act(0, Act::Attack(0));
        }
        let (Tell::Regrowth { is_broken, span, .. }, wounded) = (bout.tell(), bout.foes_health()) else { panic!() };
        assert_eq!(
            (is_broken, span.1 - span.0, wounded <= whole * 4 / 5),
            (has_speed, if has_speed { 100 } else { 60 }, has_speed)
        );
        bout.pass(90);
        assert_eq!(bout.foes_health() > wounded, !has_speed);
    }
}

#[test]
fn the_king_sets_the_nine_riddles_in_order() {
    let mut challenger = stocked(Team::Best);
    challenger.supplies.values_mut().for_each(|held| *held = 9);
    let (mut bout, mut bot, mut met) =
        (Bout::begin(100, vec![challenger]), Bot::new(1.into(), Style::Wary), Vec::new());
    while bout.ending().is_none() {
        met.push(std::mem::discriminant(&bout.tell()));
        let input = bot.play(&bout.battle, Seat(0));
        bout.step(input.as_slice());
    }
    met.dedup();
    let nine: Vec<_> =
        (1..10).map(|hall| std::mem::discriminant(&Bout::begin(10 * hall, vec![stocked(Team::Best)]).tell())).collect();
    assert_eq!((bout.ending(), met), (Some(Ending::Cleared), nine));
}
