//! Tests of effects that outlast the hero who caused them, and of state that must not follow a hero down the stairs.

use protocol::PingKind;

use super::crowd::{SWING_EAST, press};
use super::*;
use crate::modes::dungeon::level::hazards;
use crate::modes::dungeon::tick::outcome::OutcomeContext;
use crate::sim::headless::run_setup;

/// Starts a dungeon with two levels, with heroes on these teams standing at the stairs.
fn at_the_stairs(ruleset: &str, teams: &[u8]) -> TestRun {
    let mut sources = Sources::embedded();
    let file = format!("content/rulesets/{ruleset}.toml");
    let deep = sources.get(&file).unwrap().replace("levels = 1", "levels = 2");
    sources.set(&file, &deep);
    let mut run = TestRun::with_sources(sources, |setup, content| {
        *setup = run_setup(1.into(), "unstable", ruleset, &vec![1; teams.len()], false, content);
        for (character, &team) in setup.roster.iter_mut().zip(teams) {
            character.team = team;
        }
    });
    for seat in 0..teams.len() {
        run.send_as(seat, Input::Connected);
        run.dungeon.world.heroes[seat].body.position = run.dungeon.world.levels[0].stairs.unwrap().position;
    }
    run.wait(20);
    run
}

#[test]
fn damage_over_time_continues_whatever_happens_to_its_source() {
    type Exit = fn(&mut TestRun);
    let exits: [(&str, Exit); 4] = [
        ("downed", |run| run.deal_lethal_damage(0)),
        ("dead", |run| run.give_up_and_commit(0)),
        ("extracted", |run| {
            let Dungeon { world, objective } = &mut run.dungeon;
            OutcomeContext { world, objective: objective.as_mut(), effects: &mut run.effects }
                .end_run(Seat(0), RunOutcome::Extracted);
            run.send_as(0, Input::ResultCommitted);
        }),
        ("downstairs", |run| run.send_as(0, press(Controls::USE))),
    ];
    for status in [StatusKind::Burn, StatusKind::Poison] {
        let damage = |exit: Exit| {
            let mut run = at_the_stairs("pve", &[0, 0]);
            run.spawn_enemy("rimebrute").attack_ready_at = u32::MAX;
            let World { rules, sim, levels, heroes, .. } = &mut run.dungeon.world;
            let hero = &mut heroes[0];
            let level = &mut levels[0];
            let effects = &mut run.effects;
            let hits = &mut Vec::new();
            CombatContext { hero, rivals: Vec::new(), level, rules, sim, effects, hits }.apply_enemy_status(0, status);
            exit(&mut run);
            run.wait(7 * TICK_RATE);
            run.enemy().max_health - run.enemy().health
        };
        let whole = damage(|_| {});
        assert!(whole > 0);
        assert_eq!(exits.map(|(name, exit)| (name, damage(exit))), exits.map(|(name, _)| (name, whole)), "{status:?}");
    }
}

#[test]
fn a_projectile_keeps_flying_when_its_shooter_is_downed() {
    let mut run = TestRun::with_teams("pve", &[0, 0]);
    run.hero().inventory.worn.insert(Slot::Weapon, Item::plain(ItemId(90), "bent_bow", &content()));
    run.hero().recompute_stats(&content());
    run.go_to_boss_room();
    run.spawn_enemy("spitvalve").attack_ready_at = u32::MAX;
    run.enemy().thing.position = run.boss_room + Point::new(4 * TILE, 0);
    run.send_as(0, press(SWING_EAST));
    run.deal_lethal_damage(0);
    assert_eq!(run.enemy().thing.health_lost, 0);
    run.wait(20);
    assert!(run.enemy().health < run.enemy().max_health);
}

#[test]
fn a_rival_who_dies_of_poison_is_the_kill_of_a_poisoner_who_has_gone_downstairs() {
    let mut run = at_the_stairs("pvpve", &[0, 1]);
    run.send_as(0, press(Controls::USE));
    run.dungeon.world.heroes[1].vitals.health = 1;
    run.dungeon.world.heroes[1].apply_status(StatusKind::Poison, 10, "Hero 1", Some(Seat(0)));
    run.wait(TICK_RATE);
    assert_eq!((&run.result(1).unwrap().outcome, run.dungeon.world.heroes[0].record.kills), (&died("Hero 1"), 1));
}

#[test]
fn a_ping_does_not_follow_its_hero_down_the_stairs() {
    let mut run = at_the_stairs("pve", &[0, 0]);
    run.send_as(0, Input::Command(Command::Ping(PingKind::Here)));
    run.send_as(0, press(Controls::USE));
    assert_eq!((run.hero().depth, run.status(0).pings.len()), (1, 0));
}

#[test]
fn a_hero_is_not_rewound_to_where_it_stood_on_the_level_above() {
    let mut run = at_the_stairs("pvpve", &[0, 1]);
    let upstairs = run.hero().body.position;
    run.send_as(0, press(Controls::USE));
    let now = run.dungeon.tick();
    assert_ne!(run.hero().hittable_position(now - 5, now + 1), Some(upstairs));
}

#[test]
fn a_lagging_hero_is_not_hit_by_a_hazard_from_before_it_descended() {
    let mut run = at_the_stairs("pve", &[0]);
    let lagging = |controls| Input::Controls { controls, lag: 10 };
    for _ in 0..20 {
        run.send(lagging(Controls::NONE));
    }
    let now = run.dungeon.tick();
    let below = &mut run.dungeon.world.levels[1];
    let shape = protocol::Shape::Circle { radius: TILE };
    below.hazards.all.push(hazards::Hazard::stationary(shape, below.spawns[0], now - 2, 20, "A test"));
    run.send(lagging(Controls::USE));
    for _ in 0..20 {
        run.send(lagging(Controls::NONE));
    }
    assert!(run.hero().depth == 1 && !run.is_hurt());
}

#[test]
fn a_vaults_key_is_left_at_the_top_of_the_stairs() {
    let mut run = at_the_stairs("pve", &[0, 0]);
    run.hero().inventory.has_key = true;
    run.send_as(0, press(Controls::USE));
    run.wait(TICK_RATE);
    assert_eq!([0, 1].map(|seat| run.status(seat).has_key), [false, true]);
}
