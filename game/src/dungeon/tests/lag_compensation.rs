//! Tests of lag compensation against a modified client, which claims any lag and withholds any input.

use super::super::danger::Hazard;
use super::crowd::press;
use super::*;
use crate::trial::newcomer;

/// The first tick of the barrage of hazards.
const BARRAGE_FROM: u32 = 60;
const BARRAGE_TICKS: u32 = 240;
/// The time after the barrage in which every status effect expires.
const AFTERMATH_TICKS: u32 = 150;
const END: u32 = BARRAGE_FROM + BARRAGE_TICKS + AFTERMATH_TICKS;
const PLENTY: i32 = 20_000;

fn lagging(controls: Controls, lag: u8) -> Input {
    Input::Controls { controls, lag }
}

/// Starts a run with a hero of this class on open floor, with more health than any test removes.
fn sturdy(class: &str) -> Table {
    let mut table = Table::at(content(), |setup, _| setup.roster[0] = newcomer(class, 0));
    table.go_to_the_lair();
    table.hero().boons = crate::stats::Stats::only(Stat::Hp, PLENTY);
    table.hero().refit(&content());
    table.hero().health = PLENTY;
    table
}

fn add_blow(table: &mut Table, tick: u32) {
    let everywhere = protocol::Shape::Circle { radius: 8 * TILE };
    let blow = Hazard::blow(everywhere, table.hero().body.position, tick, 20, "A test");
    table.dungeon.levels[0].dangers.hazards.push(blow);
}

fn damage_taken(table: &Table) -> u32 {
    let me = table.dungeon.heroes[0].thing.id;
    let amount = |(_, effect): &(Seat, Effect)| match effect {
        &Effect::Cue(Cue::Hit { target, amount, .. }) if target == me => u32::from(amount),
        _ => 0,
    };
    table.effects.iter().map(amount).sum()
}

/// Starts a run with random hits and projectiles that apply every status effect. They are scheduled in advance, so they
/// are the same whatever the hero does.
fn under_a_barrage(seed: u64) -> Table {
    let mut dice = Dice::new(seed.into(), Stream::Ai);
    let mut table = sturdy(["warden", "rogue", "ranger", "mage"][seed as usize % 4]);
    let defences = [(Stat::Block, 20), (Stat::Aegis, 20), (Stat::Regen, 3)];
    let (stat, amount) = defences[seed as usize % defences.len()];
    table.hero().boons = table.hero().boons + crate::stats::Stats::only(stat, amount);
    table.hero().refit(&content());
    table.hero().gear.potions = 3;
    let ailments =
        [None, None, None, Some(Ailment::Burn), Some(Ailment::Poison), Some(Ailment::Slow), Some(Ailment::Stun)];
    for _ in 0..dice.between(20, 120) {
        let (when, angle) = (BARRAGE_FROM + dice.below(BARRAGE_TICKS), Angle(dice.below(256) as u8));
        let origin = table.lair - angle.times(dice.between(0, 4 * TILE));
        let shape = protocol::Shape::Circle { radius: dice.between(TILE / 2, 3 * TILE) };
        let mut hazard = Hazard::blow(shape, origin, when, dice.between(10, 60), "A test");
        hazard.inflicts = *dice.pick(&ailments).unwrap();
        if dice.percent(30) {
            (hazard.angle, hazard.speed, hazard.ticks.1) = (angle, 4 * PIXEL, when + 20);
            hazard.missile = Some(Thing::default());
        }
        table.dungeon.levels[0].dangers.hazards.push(hazard);
    }
    table
}

/// Plays random buttons with a forged lag. Returns the buttons, indexed by the world tick on which they took effect.
fn play_forged(table: &mut Table, seed: u64) -> Vec<Option<Controls>> {
    let mut dice = Dice::new(seed.into(), Stream::Bot);
    let mut pressed = vec![None; END as usize + 1];
    let (mut walk, mut lag, mut silence) = (Controls::NONE, 0u8, 0);
    while table.dungeon.tick() < END {
        let is_on = (BARRAGE_FROM..BARRAGE_FROM + BARRAGE_TICKS).contains(&table.dungeon.tick());
        if dice.percent(15) {
            walk = if dice.percent(40) { Controls::NONE } else { Controls(dice.below(16) as u16) };
        }
        let taps = [(Controls::DODGE, 40), (Controls::SKILL, 3), (Controls::ATTACK, 10), (Controls::POTION, 5)];
        let mut controls = walk;
        for (tap, chance) in taps {
            if dice.percent(chance) {
                controls |= tap;
            }
        }
        let can_dodge = table.hero().body.cooldowns[Move::Dodge as usize] <= 1;
        lag = match seed / 4 % 4 {
            // A random lag on every tick.
            0 => dice.below(20) as u8,
            // The client tick stands still, then jumps forward.
            1 if dice.percent(10) => 0,
            1 => lag.saturating_add(1),
            // The client tick jumps forward only to dodge.
            2 if can_dodge && controls.has(Controls::DODGE) => 0,
            2 => u8::MAX,
            // The lag stays constant for a while.
            _ if dice.percent(8) => dice.below(16) as u8,
            _ => lag,
        };
        if seed / 16 % 2 == 1 && silence == 0 && dice.percent(6) {
            silence = dice.below(24);
        }
        if silence > 0 {
            silence -= 1;
            table.dungeon.step(&[], &mut table.effects);
            continue;
        }
        let controls = if is_on { controls } else { Controls::NONE };
        table.send(lagging(controls, lag));
        // An honest client has one input per tick, so a second input for the same tick can add only a potion.
        let slot = &mut pressed[table.hero().seen as usize];
        *slot = Some(slot.map_or(controls, |first| first | Controls(controls.0 & Controls::POTION.0)));
    }
    pressed
}

/// The honest client presses the same buttons on the same client ticks.
#[test]
fn no_forged_lag_takes_less_damage_than_the_same_buttons_at_a_steady_lag() {
    let mut total = 0;
    for seed in 0..160 {
        let mut forger = under_a_barrage(seed);
        let pressed = play_forged(&mut forger, seed);
        for lag in [0, 1 + (seed % 14) as u8, MOST_LAG] {
            let mut honest = under_a_barrage(seed);
            while honest.dungeon.tick() < END {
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
        let mut table = sturdy("rogue");
        (BARRAGE_FROM..BARRAGE_FROM + BARRAGE_TICKS).for_each(|tick| add_blow(&mut table, tick));
        while table.dungeon.tick() < END {
            let can_dodge = table.hero().body.cooldowns[Move::Dodge as usize] <= 1;
            table.teleport(table.lair);
            table.send(lagging(Controls::DODGE, if forges && !can_dodge { u8::MAX } else { 0 }));
        }
        table.effects.iter().filter(|(_, effect)| matches!(effect, Effect::Cue(Cue::Hit { .. }))).count()
    };
    assert!(hits(false) > 10 && hits(true) >= hits(false), "{} against {}", hits(true), hits(false));
}

#[test]
fn two_swings_cannot_be_rewound_to_one_tick() {
    let mut table = sturdy("rogue");
    table.summon("rimebrute").ready = u32::MAX;
    for since_in_reach in -20..20 {
        let away = if since_in_reach == 0 { 16 * PIXEL } else { 4 * TILE };
        table.enemy().thing.position = table.hero().body.position + Point::new(0, away);
        let controls = if since_in_reach < 0 { Controls::NONE } else { Controls::ATTACK };
        table.send(lagging(controls, since_in_reach.max(0) as u8));
    }
    let is_a_swing = |(_, effect): &&(Seat, Effect)| matches!(effect, Effect::Cue(Cue::Hit { mine: true, .. }));
    assert_eq!(table.effects.iter().filter(is_a_swing).count(), 1);
}

#[test]
fn withholding_inputs_does_not_hold_a_target_still_for_a_missile() {
    for withholds in [false, true] {
        let mut table = sturdy("ranger");
        table.summon("spitvalve").ready = u32::MAX;
        table.enemy().thing.position = table.lair + Point::new(0, 3 * TILE);
        table.hold(Controls::NONE, 2);
        table.hold(Controls::ATTACK, 1);
        table.enemy().thing.position = table.lair + Point::new(3 * TILE, 0);
        for _ in 0..30 {
            let inputs = [(Seat(0), press(Controls::NONE))];
            table.dungeon.step(if withholds { &[] } else { &inputs }, &mut table.effects);
        }
        assert_eq!(table.enemy().thing.wounds, 0, "{withholds}");
    }
}

#[test]
fn withholding_inputs_does_not_put_a_blow_off_until_after_an_extraction() {
    let mut table = Table::of("pve", &[0]);
    table.go_to_exit(0);
    table.pass(1);
    table.act(0, press(Controls::EXTRACT));
    let done = table.dungeon.tick() + table.dungeon.rules.ruleset.extraction.0;
    add_blow(&mut table, done - 1);
    (0..150).for_each(|_| table.dungeon.step(&[], &mut table.effects));
    assert!(table.settlement().is_none() && table.was_told("interrupted"));
}

#[test]
fn dropping_a_forged_lag_does_not_shorten_an_extraction() {
    let mut table = Table::of("pve", &[0]);
    table.go_to_exit(0);
    table.hold(Controls::NONE, 1);
    (0..20).for_each(|_| table.send(lagging(Controls::NONE, MOST_LAG)));
    table.send(lagging(Controls::EXTRACT, MOST_LAG));
    table.pass(table.dungeon.rules.ruleset.extraction.0 - 1);
    assert!(table.settlement().is_none());
    table.pass(1);
    assert!(table.settlement().is_some());
}

#[test]
fn withholding_inputs_does_not_put_a_blow_off_until_a_teammate_is_up() {
    let mut table = Table::of("pve", &[0, 0]);
    table.fell(1);
    table.hero().health = 1;
    table.act(0, press(Controls::USE));
    let done = table.dungeon.tick() + team::HELP_TICKS;
    add_blow(&mut table, done - 1);
    (0..team::HELP_TICKS + 20).for_each(|_| table.dungeon.step(&[], &mut table.effects));
    assert!(!table.was_told("helped you up"));
}

#[test]
fn growing_a_forged_lag_does_not_shorten_the_wait_between_potions() {
    let mut table = sturdy("warden");
    (table.hero().health, table.hero().gear.potions) = (1, 2);
    table.hold(Controls::POTION, 1);
    let first = table.hero().seen;
    while table.hero().gear.potions > 0 {
        table.send(lagging(Controls::POTION, MOST_LAG));
    }
    assert_eq!(table.hero().seen - first, content().loot.potion_cooldown.0);
}

#[test]
fn no_forged_lag_hides_a_hero_from_rivals_for_longer_than_dodging_on_every_cooldown() {
    let mut table = Table::of("pvpve", &[0, 1]);
    let dodge = table.hero().loadout.tuning.moves[Move::Dodge as usize];
    let (mut dice, mut hidden, mut silence) = (Dice::new(1.into(), Stream::Bot), Vec::new(), 0);
    for _ in 0..3000 {
        if silence == 0 && dice.percent(10) {
            silence = dice.below(16);
        }
        let inputs = [(Seat(0), lagging(Controls::DODGE, if dice.percent(10) { 0 } else { MOST_LAG }))];
        table.dungeon.step(if silence > 0 { &[] } else { &inputs }, &mut table.effects);
        silence = silence.saturating_sub(1);
        let now = table.dungeon.tick();
        hidden.push(table.hero().exposed_at(now, now + 1).is_none());
    }
    let most = hidden.windows(dodge.cooldown.into()).map(|ticks| ticks.iter().filter(|&&it| it).count()).max();
    assert_eq!(most, Some(dodge.ticks.into()));
}
