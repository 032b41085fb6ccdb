//! Tests of each Tower boss: the whole battle, and its mechanic alone.

use protocol::{Rarity, SafeWindow, TickSpan};

use super::*;
use crate::sim::tower::{play_battle, shop};

/// Checks on eight seeds that a team suited to this floor, with the advised supplies, wins if it counters the mechanic
/// and is wiped if it ignores it.
fn check(number: u8, team: TeamPreset) {
    let mut player = player_setup(team, &content(), &mut Rng::new(1.into(), RngStream::Roster));
    shop(&mut player, &mut 100_000, floor(number), &content());
    for seed in 0..8 {
        let setup = Setup { seed: seed.into(), floor: number, squad: vec![player.clone()] };
        let outcomes = [BotStyle::Careful, BotStyle::IgnoresMechanics]
            .map(|style| play_battle(&setup, style, &content()).0.outcome);
        assert_eq!(outcomes, [BattleOutcome::Cleared, BattleOutcome::Wiped], "floor {number}, seed {seed}");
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
    the_statue: 10, TeamPreset::Starter;
    the_listener: 20, TeamPreset::Of(Rarity::Common);
    the_crusher: 30, TeamPreset::Of(Rarity::Uncommon);
    the_weeper: 40, TeamPreset::Of(Rarity::Rare);
    the_timekeeper: 50, TeamPreset::Of(Rarity::Rare);
    the_mirror: 60, TeamPreset::Of(Rarity::Epic);
    the_illusionist: 70, TeamPreset::Of(Rarity::Epic);
    the_puppeteer: 80, TeamPreset::Of(Rarity::Legendary);
    the_wheel: 90, TeamPreset::Best;
    the_king: 100, TeamPreset::Best;
}

fn pair(floor: u8, team: TeamPreset) -> TestBattle {
    TestBattle::start(floor, vec![with_supplies(team), with_supplies(team)])
}

#[test]
fn the_countdown_kills_only_those_without_deep_focus() {
    let mut fight = pair(10, TeamPreset::Best);
    fight.use_supply(0, "deep_focus", 0);
    let Tell::Gaze(TickSpan { end, .. }) = fight.tell() else { panic!() };
    fight.advance_until(|state| state.tick == end - 1);
    assert!(fight.health(1) > 0);
    fight.advance(1);
    assert!(fight.health(0) > 0 && fight.health(1) == 0);
}

#[test]
fn an_attack_without_stealth_kills_the_attacker_and_a_guard_does_not() {
    let mut fight = pair(20, TeamPreset::Of(Rarity::Rare));
    let full_health = fight.enemy_health();
    fight.act(1, BattleAction::Defend);
    fight.advance(8);
    assert!(fight.health(1) > 0);
    fight.act(1, BattleAction::Attack(0));
    assert_eq!((fight.health(1), fight.enemy_health()), (0, full_health));
    fight.use_supply(0, "stealth", 0);
    fight.act(0, BattleAction::Attack(0));
    assert!(fight.health(0) > 0 && fight.enemy_health() < full_health);
}

#[test]
fn the_marked_player_is_crushed_unless_behind_a_guard_or_a_barrier() {
    let mut fight = pair(30, TeamPreset::Best);
    let Tell::Mark(marked) = fight.tell() else { panic!() };
    let full_health = fight.health(0);
    let mut loss = |respond: &dyn Fn(&mut TestBattle)| {
        fight.advance_until(|state| state.enemies[0].attack.is_some_and(|blow| blow.windup.end == state.tick + 1));
        let before = fight.health(marked.into());
        respond(&mut fight);
        fight.advance_until(|state| state.enemies[0].attack.is_none());
        (before - fight.health(marked.into())) * 100 / full_health
    };
    let losses = [
        loss(&|_| ()),
        loss(&|it| it.act(marked, BattleAction::Defend)),
        loss(&|it| it.use_supply(marked, "barrier_1", 0)),
    ];
    assert_eq!((losses, fight.health(usize::from(1 - marked))), ([40, 3, 3], full_health));
}

#[test]
fn any_act_but_a_potion_enrages_the_weeper_and_kills_the_actor() {
    for act in [
        BattleAction::Attack(0),
        BattleAction::Defend,
        BattleAction::Use { supply: supply("barrier_1") as u8, player: 1 },
    ] {
        let mut fight = pair(40, TeamPreset::Best);
        fight.use_supply(1, "speed", 1);
        fight.use_supply(0, "mind_sight", 0);
        fight.advance(15);
        fight.act(0, act);
        assert_eq!(fight.tell(), Tell::Shame { is_enraged: false });
        fight.act(1, act);
        assert!(fight.health(0) > 0 && fight.health(1) == 0 && fight.tell() == Tell::Shame { is_enraged: true });
    }
}

#[test]
fn hasty_attacks_lengthen_cooldowns_and_waiting_or_speed_shortens_them() {
    let mut fight = TestBattle::start(50, vec![with_supplies(TeamPreset::Of(Rarity::Epic))]);
    let attack_after = |fight: &mut TestBattle, wait| {
        fight.advance_until(|state| state.tick + 1 >= state.cooldowns[Cooldown::Attack as usize].ready_tick + wait);
        fight.act(0, BattleAction::Attack(0));
        fight.state().cooldowns[Cooldown::Attack as usize].next_ticks
    };
    assert_eq!([6, 0, 0, 6].map(|wait| attack_after(&mut fight, wait)), [21, 30, 39, 30]);
    fight.use_supply(0, "speed", 0);
    assert_eq!([0, 0].map(|wait| attack_after(&mut fight, wait)), [5, 5]);
}

#[test]
fn the_mirror_reflects_only_once_it_has_given_warning() {
    let mut fight = TestBattle::start(60, vec![with_supplies(TeamPreset::Of(Rarity::Epic))]);
    for (window, hurts_the_boss) in [(SafeWindow::Closing, true), (SafeWindow::Shut, false)] {
        fight.advance_until(|state| {
            matches!(state.tell(), Some(Tell::Mirror(it, _)) if it == window)
                && state.tick >= state.cooldowns[0].ready_tick
        });
        let ours = fight.health(0);
        let theirs = fight.enemy_health();
        fight.act(0, BattleAction::Attack(0));
        assert_eq!(
            (fight.enemy_health() < theirs, fight.health(0) < ours * 85 / 100),
            (hurts_the_boss, !hurts_the_boss)
        );
    }
}

#[test]
fn the_real_boss_has_a_shadow_and_moves_and_hitting_a_copy_hurts() {
    let mut fight = TestBattle::start(70, vec![with_supplies(TeamPreset::Of(Rarity::Epic))]);
    let real = |state: &BattleState| state.enemies.iter().position(|enemy| enemy.has_shadow).unwrap() as u8;
    let first = real(&fight.state());
    let ours = fight.health(0);
    let theirs = fight.enemy_health();
    assert!(fight.state().enemies.iter().all(|enemy| enemy.health == Some(theirs)));
    fight.act(0, BattleAction::Attack((first + 1) % 3));
    assert!(fight.health(0) < ours && fight.enemy_health() == theirs);
    fight.advance_until(|state| real(state) != first);
    fight.act(0, BattleAction::Attack(real(&fight.state())));
    assert!(fight.enemy_health() < theirs);
}

#[test]
fn shut_strings_redirect_an_attack_to_the_squad_and_an_orb_to_the_boss() {
    let mut fight = TestBattle::start(80, vec![with_supplies(TeamPreset::Best)]);
    fight.act(0, BattleAction::Attack(0));
    fight.advance_until(|state| matches!(state.tell(), Some(Tell::Strings(SafeWindow::Shut, _))));
    let ours = fight.health(0);
    let theirs = fight.enemy_health();
    fight.act(0, BattleAction::Attack(0));
    let hurt = fight.health(0);
    assert!(hurt < ours && fight.enemy_health() == theirs);
    fight.act(0, BattleAction::Heal(0));
    assert!(fight.health(0) <= hurt && fight.enemy_health() > theirs);
}

#[test]
fn the_wheel_heals_every_six_seconds_unless_a_fifth_is_dealt_in_between() {
    for has_speed in [false, true] {
        let mut fight = TestBattle::start(90, vec![with_supplies(TeamPreset::Best)]);
        let full_health = fight.enemy_health();
        if has_speed {
            fight.use_supply(0, "speed", 0);
        }
        while matches!(fight.tell(), Tell::Regrowth { is_interrupted: false, span: TickSpan { end, .. }, .. } if fight.state().tick + 1 < end)
        {
            fight.act(0, BattleAction::Attack(0));
        }
        let Tell::Regrowth { is_interrupted: is_broken, span, .. } = fight.tell() else { panic!() };
        let wounded = fight.enemy_health();
        assert_eq!(
            (is_broken, span.ticks(), wounded <= full_health * 4 / 5),
            (has_speed, if has_speed { 100 } else { 60 }, has_speed)
        );
        fight.advance(90);
        assert_eq!(fight.enemy_health() > wounded, !has_speed);
    }
}

#[test]
fn the_king_uses_the_nine_mechanics_in_order() {
    let mut player = with_supplies(TeamPreset::Best);
    for held in player.supplies.values_mut() {
        *held = 9;
    }
    let mut fight = TestBattle::start(100, vec![player]);
    let mut bot = Bot::new(1.into(), BotStyle::Careful);
    let mut seen = Vec::new();
    while fight.outcome().is_none() {
        seen.push(std::mem::discriminant(&fight.tell()));
        let input = bot.next_input(&fight.battle, Seat(0));
        fight.step(input.as_slice());
    }
    seen.dedup();
    let nine: Vec<_> = (1..10)
        .map(|hall| std::mem::discriminant(&TestBattle::start(10 * hall, vec![with_supplies(TeamPreset::Best)]).tell()))
        .collect();
    assert_eq!((fight.outcome(), seen), (Some(BattleOutcome::Cleared), nine));
}

#[test]
fn the_banner_only_hints_to_a_player_who_has_not_lost_to_the_boss() {
    let veteran = with_supplies(TeamPreset::Starter);
    let newcomer = PlayerSetup { knows_answer: false, ..veteran.clone() };
    let fight = TestBattle::start(10, vec![veteran, newcomer]);
    let names_the_potion = [0, 1].map(|seat| match fight.battle.player_view(Seat(seat)) {
        Some(crate::mode::PlayerView::Battle(card, _)) => card.mechanics[0].hint.contains("Deep Focus"),
        _ => panic!("a player has a view"),
    });
    assert_eq!(names_the_potion, [true, false]);
}
