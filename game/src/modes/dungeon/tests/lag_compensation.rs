//! Tests of lag compensation against a modified client, which claims any lag and withholds any input.

use super::crowd::press;
use super::*;
use crate::core::rng::{Rng, RngStream};
use crate::mode::MAX_REWIND_TICKS;
use crate::modes::dungeon::level::hazards::Hazard;
use crate::sim::headless::new_character;

/// The first tick of the barrage of hazards.
const BARRAGE_START_TICK: u32 = 60;
const BARRAGE_TICKS: u32 = 240;
/// The time after the barrage in which every status effect expires.
const AFTERMATH_TICKS: u32 = 150;
const END_TICK: u32 = BARRAGE_START_TICK + BARRAGE_TICKS + AFTERMATH_TICKS;
const HIGH_HEALTH: i32 = 20_000;

fn lagging(controls: Controls, lag: u8) -> Input {
    Input::Controls { controls, lag }
}

/// Starts a run with a hero of this class on open floor, with more health than any test removes.
fn high_health_hero(class: &str) -> TestRun {
    let mut run = TestRun::with_content(content(), |setup, _| setup.roster[0] = new_character(class, 0));
    run.go_to_boss_room();
    run.hero().build.run_bonuses = crate::content::Stats::only(Stat::Hp, HIGH_HEALTH);
    run.hero().recompute_stats(&content());
    run.hero().vitals.health = HIGH_HEALTH;
    run
}

fn add_hazard(run: &mut TestRun, tick: u32) {
    let everywhere = protocol::Shape::Circle { radius: 8 * TILE };
    let hazard = Hazard::stationary(everywhere, run.hero().body.position, tick, 20, "A test");
    run.dungeon.world.levels[0].hazards.all.push(hazard);
}

fn damage_taken(run: &TestRun) -> u32 {
    let me = run.dungeon.world.heroes[0].thing.id;
    let amount = |(_, effect): &(Seat, Effect)| match effect {
        &Effect::Event(GameEvent::Hit { target, amount, .. }) if target == me => u32::from(amount),
        _ => 0,
    };
    run.effects.iter().map(amount).sum()
}

/// Starts a run with random hits and projectiles that apply every status effect. They are scheduled in advance, so they
/// are the same whatever the hero does.
fn under_a_barrage(seed: u64) -> TestRun {
    let mut rng = Rng::new(seed.into(), RngStream::Ai);
    let mut run = high_health_hero(["warden", "rogue", "ranger", "mage"][seed as usize % 4]);
    let defences = [(Stat::Block, 20), (Stat::Aegis, 20), (Stat::Regen, 3)];
    let (stat, amount) = defences[seed as usize % defences.len()];
    run.hero().build.run_bonuses = run.hero().build.run_bonuses + crate::content::Stats::only(stat, amount);
    run.hero().recompute_stats(&content());
    run.hero().inventory.potions = 3;
    let statuses = [
        None,
        None,
        None,
        Some(StatusKind::Burn),
        Some(StatusKind::Poison),
        Some(StatusKind::Slow),
        Some(StatusKind::Stun),
    ];
    for _ in 0..rng.between(20, 120) {
        let when = BARRAGE_START_TICK + rng.below(BARRAGE_TICKS);
        let angle = Angle(rng.below(256) as u8);
        let origin = run.boss_room - angle.vector(rng.between(0, 4 * TILE));
        let shape = protocol::Shape::Circle { radius: rng.between(TILE / 2, 3 * TILE) };
        let mut hazard = Hazard::stationary(shape, origin, when, rng.between(10, 60), "A test");
        hazard.inflicts = *rng.pick(&statuses).unwrap();
        if rng.percent(30) {
            hazard.angle = angle;
            hazard.speed = 4 * PIXEL;
            hazard.last_tick = when + 20;
            hazard.projectile = Some(Thing::default());
        }
        run.dungeon.world.levels[0].hazards.all.push(hazard);
    }
    run
}

/// Plays random buttons with a forged lag. Returns the buttons, indexed by the world tick on which they took effect.
fn play_forged(run: &mut TestRun, seed: u64) -> Vec<Option<Controls>> {
    let mut rng = Rng::new(seed.into(), RngStream::Bot);
    let mut pressed = vec![None; END_TICK as usize + 1];
    let mut walk = Controls::NONE;
    let mut lag = 0u8;
    let mut withheld_ticks = 0;
    while run.dungeon.tick() < END_TICK {
        let is_on = (BARRAGE_START_TICK..BARRAGE_START_TICK + BARRAGE_TICKS).contains(&run.dungeon.tick());
        if rng.percent(15) {
            walk = if rng.percent(40) { Controls::NONE } else { Controls(rng.below(16) as u16) };
        }
        let taps = [(Controls::DODGE, 40), (Controls::SKILL, 3), (Controls::ATTACK, 10), (Controls::POTION, 5)];
        let mut controls = walk;
        for (tap, chance) in taps {
            if rng.percent(chance) {
                controls |= tap;
            }
        }
        let can_dodge = run.hero().body.cooldowns[Move::Dodge as usize] <= 1;
        lag = match seed / 4 % 4 {
            // A random lag on every tick.
            0 => rng.below(20) as u8,
            // The client tick stands still, then jumps forward.
            1 if rng.percent(10) => 0,
            1 => lag.saturating_add(1),
            // The client tick jumps forward only to dodge.
            2 if can_dodge && controls.has(Controls::DODGE) => 0,
            2 => u8::MAX,
            // The lag stays constant for a while.
            _ if rng.percent(8) => rng.below(16) as u8,
            _ => lag,
        };
        if seed / 16 % 2 == 1 && withheld_ticks == 0 && rng.percent(6) {
            withheld_ticks = rng.below(24);
        }
        if withheld_ticks > 0 {
            withheld_ticks -= 1;
            run.dungeon.step(&[], &mut run.effects);
            continue;
        }
        let controls = if is_on { controls } else { Controls::NONE };
        run.send(lagging(controls, lag));
        // An honest client has one input per tick, so a second input for the same tick can add only a potion.
        let slot = &mut pressed[run.hero().client_tick as usize];
        *slot = Some(slot.map_or(controls, |first| first | Controls(controls.0 & Controls::POTION.0)));
    }
    pressed
}

/// Compares a client that forges its lag with an honest one that presses the same buttons on the same client ticks.
#[test]
fn no_forged_lag_takes_less_damage_than_the_same_buttons_at_a_steady_lag() {
    let mut total = 0;
    for seed in 0..160 {
        let mut forger = under_a_barrage(seed);
        let pressed = play_forged(&mut forger, seed);
        for lag in [0, 1 + (seed % 14) as u8, MAX_REWIND_TICKS] {
            let mut honest = under_a_barrage(seed);
            while honest.dungeon.tick() < END_TICK {
                let on_screen = honest.dungeon.tick() + 1 - u32::from(lag);
                honest.send(lagging(pressed[on_screen as usize].unwrap_or_default(), lag));
            }
            assert_eq!(damage_taken(&forger), damage_taken(&honest), "seed {seed}, lag {lag}");
        }
        total += damage_taken(&forger);
    }
    assert!(total > 160 * 100, "the barrages hardly hurt: {total}");
}

#[test]
fn a_dodge_does_not_cover_the_ticks_that_a_forged_lag_jumps_over() {
    let hits = |forges: bool| {
        let mut run = high_health_hero("rogue");
        for tick in BARRAGE_START_TICK..BARRAGE_START_TICK + BARRAGE_TICKS {
            add_hazard(&mut run, tick);
        }
        while run.dungeon.tick() < END_TICK {
            let can_dodge = run.hero().body.cooldowns[Move::Dodge as usize] <= 1;
            run.teleport(run.boss_room);
            run.send(lagging(Controls::DODGE, if forges && !can_dodge { u8::MAX } else { 0 }));
        }
        run.effects.iter().filter(|(_, effect)| matches!(effect, Effect::Event(GameEvent::Hit { .. }))).count()
    };
    assert!(hits(false) > 10 && hits(true) >= hits(false), "{} against {}", hits(true), hits(false));
}

#[test]
fn two_swings_cannot_be_rewound_to_one_tick() {
    let mut run = high_health_hero("rogue");
    run.spawn_enemy("rimebrute").attack_ready_at = u32::MAX;
    for since_in_reach in -20..20 {
        let away = if since_in_reach == 0 { 16 * PIXEL } else { 4 * TILE };
        run.enemy().thing.position = run.hero().body.position + Point::new(0, away);
        let controls = if since_in_reach < 0 { Controls::NONE } else { Controls::ATTACK };
        run.send(lagging(controls, since_in_reach.max(0) as u8));
    }
    let is_a_swing =
        |(_, effect): &&(Seat, Effect)| matches!(effect, Effect::Event(GameEvent::Hit { is_own_hit: true, .. }));
    assert_eq!(run.effects.iter().filter(is_a_swing).count(), 1);
}

#[test]
fn withholding_inputs_does_not_freeze_a_target_for_a_projectile() {
    for withholds in [false, true] {
        let mut run = high_health_hero("ranger");
        run.spawn_enemy("spitvalve").attack_ready_at = u32::MAX;
        run.enemy().thing.position = run.boss_room + Point::new(0, 3 * TILE);
        run.hold(Controls::NONE, 2);
        run.hold(Controls::ATTACK, 1);
        run.enemy().thing.position = run.boss_room + Point::new(3 * TILE, 0);
        for _ in 0..30 {
            let inputs = [(Seat(0), press(Controls::NONE))];
            run.dungeon.step(if withholds { &[] } else { &inputs }, &mut run.effects);
        }
        assert_eq!(run.enemy().thing.health_lost, 0, "{withholds}");
    }
}

#[test]
fn withholding_inputs_does_not_delay_a_hit_past_an_extraction() {
    let mut run = TestRun::with_teams("pve", &[0]);
    run.go_to_exit(0);
    run.wait(1);
    run.send_as(0, press(Controls::EXTRACT));
    let done = run.dungeon.tick() + run.dungeon.world.rules.ruleset.extraction.0;
    add_hazard(&mut run, done - 1);
    for _ in 0..150 {
        run.dungeon.step(&[], &mut run.effects);
    }
    assert!(run.first_result().is_none() && run.was_notified("interrupted"));
}

#[test]
fn dropping_a_forged_lag_does_not_shorten_an_extraction() {
    let mut run = TestRun::with_teams("pve", &[0]);
    run.go_to_exit(0);
    run.hold(Controls::NONE, 1);
    for _ in 0..20 {
        run.send(lagging(Controls::NONE, MAX_REWIND_TICKS));
    }
    run.send(lagging(Controls::EXTRACT, MAX_REWIND_TICKS));
    run.wait(run.dungeon.world.rules.ruleset.extraction.0 - 1);
    assert!(run.first_result().is_none());
    run.wait(1);
    assert!(run.first_result().is_some());
}

#[test]
fn withholding_inputs_does_not_delay_a_hit_past_a_revive() {
    let mut run = TestRun::with_teams("pve", &[0, 0]);
    run.deal_lethal_damage(1);
    run.hero().vitals.health = 1;
    run.send_as(0, press(Controls::USE));
    let done = run.dungeon.tick() + team::REVIVE_TICKS;
    add_hazard(&mut run, done - 1);
    for _ in 0..team::REVIVE_TICKS + 20 {
        run.dungeon.step(&[], &mut run.effects);
    }
    assert!(!run.was_notified("helped you up"));
}

#[test]
fn growing_a_forged_lag_does_not_shorten_the_potion_cooldown() {
    let mut run = high_health_hero("warden");
    run.hero().vitals.health = 1;
    run.hero().inventory.potions = 2;
    run.hold(Controls::POTION, 1);
    let first = run.hero().client_tick;
    while run.hero().inventory.potions > 0 {
        run.send(lagging(Controls::POTION, MAX_REWIND_TICKS));
    }
    assert_eq!(run.hero().client_tick - first, content().loot.potion_cooldown.0);
}

#[test]
fn no_forged_lag_hides_a_hero_from_rivals_for_longer_than_dodging_on_every_cooldown() {
    let mut run = TestRun::with_teams("pvpve", &[0, 1]);
    let dodge = run.hero().loadout.move_config.moves[Move::Dodge as usize];
    let mut rng = Rng::new(1.into(), RngStream::Bot);
    let mut hidden = Vec::new();
    let mut withheld_ticks = 0;
    for _ in 0..3000 {
        if withheld_ticks == 0 && rng.percent(10) {
            withheld_ticks = rng.below(16);
        }
        let inputs = [(Seat(0), lagging(Controls::DODGE, if rng.percent(10) { 0 } else { MAX_REWIND_TICKS }))];
        run.dungeon.step(if withheld_ticks > 0 { &[] } else { &inputs }, &mut run.effects);
        withheld_ticks = withheld_ticks.saturating_sub(1);
        let now = run.dungeon.tick();
        hidden.push(run.hero().hittable_position(now, now + 1).is_none());
    }
    let most = hidden.windows(dodge.cooldown.into()).map(|ticks| ticks.iter().filter(|&&it| it).count()).max();
    assert_eq!(most, Some(dodge.ticks.into()));
}

#[test]
fn a_second_input_makes_up_for_a_missed_tick_and_cannot_outrun_the_clock() {
    let walked = |inputs_on: fn(u32) -> &'static [u8]| {
        let mut run = TestRun::with_teams("pve", &[0]);
        let start = run.hero().body.position;
        for tick in 0..6 {
            let input = |&lag: &u8| (Seat(0), Input::Controls { controls: Controls::EAST, lag });
            run.dungeon.step(&Vec::from_iter(inputs_on(tick).iter().map(input)), &mut run.effects);
        }
        run.hero().body.position.x - start.x
    };
    let steady = walked(|_| &[0]);
    assert!(steady > 0);
    assert_eq!(walked(|tick| if tick % 2 == 0 { &[] } else { &[1, 0] }), steady);
    assert_eq!(walked(|_| &[0, 0, 0]), steady);
}
