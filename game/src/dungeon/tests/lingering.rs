//! Tests of effects that outlast the hero who caused them, and of state that must not follow a hero down the stairs.

use protocol::Signal;

use super::crowd::{SWING_EAST, press};
use super::*;
use crate::trial::muster;

/// Starts a dungeon with two levels, with heroes on these teams standing at the stairs.
fn at_the_stairs(ruleset: &str, teams: &[u8]) -> Table {
    let (mut sources, file) = (Sources::embedded(), format!("content/rulesets/{ruleset}.toml"));
    let deep = sources.get(&file).unwrap().replace("levels = 1", "levels = 2");
    sources.set(&file, &deep);
    let mut table = Table::with(sources, |setup, content| {
        *setup = muster(1.into(), "unstable", ruleset, &vec![1; teams.len()], false, content);
        setup.roster.iter_mut().zip(teams).for_each(|(entrant, &team)| entrant.team = team);
    });
    for seat in 0..teams.len() {
        table.act(seat, Input::Connected);
        table.dungeon.heroes[seat].body.position = table.dungeon.levels[0].stairs.unwrap().position;
    }
    table.pass(20);
    table
}

#[test]
fn a_burn_or_a_poison_goes_on_whatever_becomes_of_its_inflicter() {
    type Exit = fn(&mut Table);
    let exits: [(&str, Exit); 4] = [
        ("downed", |table| table.fell(0)),
        ("dead", |table| table.bury(0)),
        ("extracted", |table| {
            let Dungeon { rules, stage, heroes, .. } = &mut table.dungeon;
            settlement::settle(&mut heroes[0], Fate::Extracted, rules, stage, &mut table.effects);
            table.act(0, Input::Settled);
        }),
        ("downstairs", |table| table.act(0, press(Controls::USE))),
    ];
    for ailment in [Ailment::Burn, Ailment::Poison] {
        let damage = |exit: Exit| {
            let mut table = at_the_stairs("pve", &[0, 0]);
            table.summon("rimebrute").ready = u32::MAX;
            let Dungeon { rules, stage, levels, heroes, .. } = &mut table.dungeon;
            let (hero, level, effects, hits) = (&mut heroes[0], &mut levels[0], &mut table.effects, &mut Vec::new());
            Fight { hero, rivals: Vec::new(), level, rules, stage, effects, hits }.afflict(0, ailment);
            exit(&mut table);
            table.pass(7 * TICK_RATE);
            table.enemy().most_health - table.enemy().health
        };
        let whole = damage(|_| {});
        assert!(whole > 0);
        assert_eq!(exits.map(|(name, exit)| (name, damage(exit))), exits.map(|(name, _)| (name, whole)), "{ailment:?}");
    }
}

#[test]
fn a_missile_flies_on_when_its_shooter_is_downed() {
    let mut table = Table::of("pve", &[0, 0]);
    table.hero().class = content().class("ranger").clone();
    table.hero().refit(&content());
    table.go_to_the_lair();
    table.summon("spitvalve").ready = u32::MAX;
    table.enemy().thing.position = table.lair + Point::new(4 * TILE, 0);
    table.act(0, press(SWING_EAST));
    table.fell(0);
    assert_eq!(table.enemy().thing.wounds, 0);
    table.pass(20);
    assert!(table.enemy().health < table.enemy().most_health);
}

#[test]
fn a_rival_who_dies_of_poison_is_the_kill_of_a_poisoner_who_has_gone_downstairs() {
    let mut table = at_the_stairs("pvpve", &[0, 1]);
    table.act(0, press(Controls::USE));
    table.dungeon.heroes[1].health = 1;
    table.dungeon.heroes[1].afflict(Ailment::Poison, 10, ("Hero 1", Some(Seat(0))));
    table.pass(TICK_RATE);
    assert_eq!((&table.result(1).unwrap().fate, table.dungeon.heroes[0].kills), (&died("Hero 1"), 1));
}

#[test]
fn a_ping_does_not_follow_its_hero_down_the_stairs() {
    let mut table = at_the_stairs("pve", &[0, 0]);
    table.act(0, Input::Ping(Signal::Here));
    table.act(0, press(Controls::USE));
    assert_eq!((table.hero().depth, table.status(0).pings.len()), (1, 0));
}

#[test]
fn a_hero_is_not_rewound_to_where_it_stood_on_the_level_above() {
    let mut table = at_the_stairs("pvpve", &[0, 1]);
    let upstairs = table.hero().body.position;
    table.act(0, press(Controls::USE));
    let now = table.dungeon.tick();
    assert_ne!(table.hero().exposed_at(now - 5, now + 1), Some(upstairs));
}

#[test]
fn a_lagging_hero_is_not_hit_by_a_blow_that_fell_downstairs_before_it_came() {
    let mut table = at_the_stairs("pve", &[0]);
    let lagging = |controls| Input::Controls { controls, lag: 10 };
    (0..20).for_each(|_| table.send(lagging(Controls::NONE)));
    let (now, below) = (table.dungeon.tick(), &mut table.dungeon.levels[1]);
    let shape = protocol::Shape::Circle { radius: TILE };
    below.dangers.hazards.push(danger::Hazard::blow(shape, below.spawns[0], now - 2, 20, "A test"));
    table.send(lagging(Controls::USE));
    (0..20).for_each(|_| table.send(lagging(Controls::NONE)));
    assert!(table.hero().depth == 1 && !table.is_hurt());
}

#[test]
fn a_vaults_key_is_left_at_the_top_of_the_stairs() {
    let mut table = at_the_stairs("pve", &[0, 0]);
    table.hero().gear.has_key = true;
    table.act(0, press(Controls::USE));
    table.pass(TICK_RATE);
    assert_eq!([0, 1].map(|seat| table.status(seat).has_key), [false, true]);
}
