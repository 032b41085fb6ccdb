//! Tests of what is special about burrowers, blinkers, splitters, grapplers, trappers, warders and sweepers.

use protocol::{Encoder, Predictor, Replica, Shape, StatusFlags, can_stand_at};

use super::enemies::{damage_of, living_count, run_with_enemy};
use super::*;
use crate::modes::dungeon::bot::Bot;
use crate::modes::dungeon::enemy::AiState;
use crate::modes::dungeon::level::hazards::MAX_POOLS;

/// Returns a run with an alert enemy that is `tiles` south of the hero.
fn run_with_enemy_at(id: &str, tiles: i32) -> TestRun {
    let mut run = run_with_enemy(id);
    run.enemy().thing.position = run.boss_room + Point::new(0, tiles * TILE);
    run.enemy().alert();
    run
}

fn wait_until(run: &mut TestRun, is_done: impl Fn(&mut TestRun) -> bool) {
    for _ in 0..10 * TICK_RATE {
        if is_done(run) {
            return;
        }
        run.hold(Controls::NONE, 1);
    }
    panic!("the wait timed out");
}

/// Returns the pools and beams in the hero's view.
fn live_areas(run: &TestRun) -> Vec<Thing> {
    run.things(|role| matches!(role, Role::Telegraph { ticks: 0, .. }))
}

fn hits_on_hero(run: &mut TestRun) -> usize {
    let hero = run.hero().thing.id;
    let is_hit = |effect: &Effect| matches!(effect, Effect::Event(GameEvent::Hit { target, .. }) if *target == hero);
    run.effects.iter().filter(|(_, effect)| is_hit(effect)).count()
}

fn replica_of(run: &TestRun) -> Replica {
    let mut replica = Replica::default();
    replica.apply(Encoder::default().encode(&run.dungeon.view(Seat(0)).unwrap(), None, &[])).unwrap();
    replica
}

#[test]
fn a_burrower_follows_the_hero_and_can_be_hit_only_above_the_floor() {
    let mut run = run_with_enemy_at("sexton", 3);
    wait_until(&mut run, |run| run.enemy().is_underground());
    run.hold(Controls::EAST, 10);
    run.wait_for_telegraph();
    assert!(run.enemy().thing.position.within(run.hero().body.position, 5 * PIXEL));
    assert!(run.enemy().thing.flags.has(StatusFlags::HIDDEN));
    assert_eq!(damage_of(&mut run, Controls::ATTACK | Controls::ABILITY), 0);
    wait_until(&mut run, |run| !run.enemy().is_underground());
    assert!(damage_of(&mut run, Controls::ATTACK) > 0);
}

#[test]
fn a_lagging_hero_hits_a_burrower_that_its_screen_still_shows_above_the_floor() {
    let mut run = run_with_enemy_at("sexton", 1);
    while !run.enemy().is_underground() {
        run.send(Input::Controls { controls: Controls::NONE, lag: 5 });
    }
    run.send(Input::Controls { controls: Controls::ATTACK, lag: 5 });
    assert!(run.enemy().health < run.enemy().max_health && run.enemy().is_underground());
}

#[test]
fn a_burrowed_boss_blocks_neither_the_hero_nor_its_prediction() {
    let mut run = run_with_enemy_at("index", 2);
    run.enemy().state = AiState::Surfacing { until: u32::MAX };
    run.hold(Controls::NONE, 1);
    let replica = replica_of(&run);
    let mut predictor = Predictor::default();
    predictor.reset(&replica);
    for _ in 0..20 {
        predictor.predict(Controls::SOUTH, 0, &replica);
    }
    run.hold(Controls::SOUTH, 20);
    assert_eq!(predictor.body().position, run.hero().body.position);
    assert!(run.hero().body.position.y > run.enemy().thing.position.y);
}

#[test]
fn a_blinker_appears_behind_the_hero_or_beside_one_whose_back_is_to_a_wall() {
    let mut run = run_with_enemy_at("cupbearer", 3);
    run.wait_for_telegraph();
    let offset = run.enemy().thing.position - run.boss_room;
    assert!(offset.x == 0 && (-2 * TILE..-TILE).contains(&offset.y), "{offset:?}");

    let mut run = TestRun::new();
    run.go_to_boss_room();
    run.hold(Controls::NORTH | Controls::EAST, 150);
    let cornered = run.hero().body.position;
    run.spawn_enemy("cupbearer");
    run.wait_for_telegraph();
    let arrival = run.enemy().thing.position;
    assert!(can_stand_at(&run.dungeon.world.levels[0].terrain, arrival) && !arrival.within(cornered, TILE));
}

#[test]
fn a_blinking_boss_does_not_appear_where_it_would_hide_the_hero() {
    let mut run = run_with_enemy_at("dowager", -3);
    run.enemy().attack_index = 0;
    run.wait_for_telegraph();
    let offset = run.enemy().thing.position - run.boss_room;
    assert!(offset.y == 0 && offset.x.abs() > TILE, "{offset:?}");
}

#[test]
fn a_boss_does_not_blink_or_burrow_after_a_hero_who_has_left_its_room() {
    for id in ["dowager", "index"] {
        let mut run = run_with_enemy_at(id, 3);
        run.enemy().home = run.boss_room + Point::new(0, 9 * TILE);
        for _ in 0..12 * TICK_RATE {
            run.hero().vitals.health = 100;
            run.hold(Controls::NONE, 1);
        }
        assert_eq!(run.boss_room + Point::new(0, 3 * TILE), run.enemy().thing.position, "{id}");
    }
}

#[test]
fn a_splitter_leaves_pieces_that_scatter_wait_and_give_no_reward() {
    let mut run = run_with_enemy("hailstone");
    run.kill_enemy(0);
    let reward = |run: &mut TestRun| {
        let drops = run.dungeon.world.levels[0].loot.things().count();
        (run.hero().record.kills, run.hero().record.experience, drops)
    };
    run.hold(Controls::NONE, 6);
    let pieces = &run.dungeon.world.levels[0].enemies[1..];
    assert!(!pieces[0].thing.position.within(pieces[1].thing.position, TILE));
    run.hold(Controls::NONE, 24);
    assert_eq!((living_count(&run), run.is_hurt()), (3, false));
    let paid = reward(&mut run);
    for piece in 1..=3 {
        run.kill_enemy(piece);
    }
    assert_eq!((living_count(&run), reward(&mut run)), (0, paid));
}

#[test]
fn a_hook_pulls_the_hero_in_as_its_client_predicts_and_a_swing_follows() {
    let mut run = run_with_enemy_at("lasher", 4);
    wait_until(&mut run, TestRun::is_hurt);
    let replica = replica_of(&run);
    let mut predictor = Predictor::default();
    predictor.reset(&replica);
    for _ in 0..replica.body().pull_ticks {
        predictor.predict(Controls::NORTH | Controls::DODGE, 0, &replica);
        run.hold(Controls::NORTH | Controls::DODGE, 1);
        assert_eq!(*predictor.body(), run.hero().body);
    }
    assert!(run.enemy().thing.position.within(run.hero().body.position, 21 * PIXEL));
    run.hold(Controls::NONE, 2);
    assert_eq!(run.things(|role| matches!(role, Role::Telegraph { shape: Shape::Cone { .. }, .. })).len(), 1);
    run.hold(Controls::EAST | Controls::DODGE, 20);
    assert_eq!(hits_on_hero(&mut run), 1);
}

#[test]
fn a_pool_outlasts_its_trapper_hurts_at_intervals_gives_no_iframes_and_dries_up() {
    let mut run = run_with_enemy_at("beekeeper", 3);
    wait_until(&mut run, TestRun::is_hurt);
    run.dungeon.world.levels[0].enemies.clear();
    run.hold(Controls::NONE, 45);
    assert_eq!((hits_on_hero(&mut run), run.hero().vitals.invulnerable_until), (3, 0));
    run.teleport(run.boss_room + Point::new(0, 4 * TILE));
    wait_until(&mut run, |run| live_areas(run).is_empty());
    assert_eq!(hits_on_hero(&mut run), 3);
}

#[test]
fn a_level_keeps_only_its_newest_pools() {
    let mut run = run_with_enemy("ladler");
    for _ in 0..MAX_POOLS {
        run.spawn_enemy("ladler");
    }
    run.hold(Controls::NONE, 45);
    assert_eq!(live_areas(&run).len(), MAX_POOLS);
}

#[test]
fn a_bot_leaves_a_pool_and_does_not_walk_back_through_it() {
    let mut run = run_with_enemy_at("blightsnail", 4);
    wait_until(&mut run, TestRun::is_hurt);
    run.enemy().attack_ready_at = u32::MAX;
    run.teleport(run.boss_room - Point::new(0, TILE));
    let mut bot = Bot::new(1.into(), 0).into_server_bot(Seat(0));
    for _ in 0..3 * TICK_RATE {
        let mut inputs = Vec::new();
        bot.push_inputs(&run.dungeon, &mut inputs);
        run.hero().body.cooldowns[Move::Skill as usize] = u16::MAX;
        run.dungeon.step(&inputs, &mut run.effects);
    }
    let pool_immune_until = run.hero().vitals.pool_immune_until;
    assert!(pool_immune_until + 2 * TICK_RATE < run.dungeon.tick());
    assert!(run.enemy().health < run.enemy().max_health);
}

#[test]
fn a_ward_blocks_hits_on_allies_until_the_warder_is_hurt() {
    let mut run = run_with_enemy("orrery");
    run.enemy().state = AiState::Recovering { until: u32::MAX };
    run.spawn_enemy("proctor");
    run.spawn_enemy("proctor");
    for (warder, side) in run.dungeon.world.levels[0].enemies[1..].iter_mut().zip([-3, 3]) {
        warder.thing.position.x += side * TILE;
    }
    wait_until(&mut run, |run| run.enemy().thing.flags.has(StatusFlags::SHIELDED));
    assert!(run.dungeon.world.levels[0].enemies[1..].iter().all(|warder| warder.ward.is_none()));
    let warded = damage_of(&mut run, Controls::ATTACK);
    run.hold(Controls::NONE, 15);

    let id = run.enemy().ward.unwrap().warder;
    let World { rules, sim, levels, heroes, .. } = &mut run.dungeon.world;
    let level = &mut levels[0];
    let warder = level.enemies.iter().position(|enemy| enemy.thing.id == id).unwrap();
    let (effects, hits) = (&mut Vec::new(), &mut Vec::new());
    CombatContext { hero: &mut heroes[0], rivals: Vec::new(), level, rules, sim, effects, hits }
        .damage_enemy(warder, 1, false);
    assert!(run.enemy().ward.is_none());
    assert!(warded > 0 && damage_of(&mut run, Controls::ATTACK) > 3 * warded);
}

#[test]
fn a_beam_crosses_its_whole_arc_once_and_spares_the_sweepers_back() {
    let hits_at = |degrees: i32| {
        let mut run = run_with_enemy_at("arclamp", 1);
        run.wait_for_telegraph();
        let direction = Angle::SOUTH.turned(128 + degrees * 256 / 360);
        let spot = run.enemy().thing.position + direction.vector(3 * TILE);
        run.teleport(spot);
        wait_until(&mut run, |run| !live_areas(run).is_empty());
        wait_until(&mut run, |run| live_areas(run).is_empty());
        hits_on_hero(&mut run)
    };
    assert_eq!([-70, -45, 0, 45, 70, 180].map(hits_at), [0, 1, 1, 1, 0, 0]);
}

#[test]
fn a_stun_puts_a_beam_out() {
    let mut run = run_with_enemy_at("sundial", 1);
    wait_until(&mut run, |run| !live_areas(run).is_empty());
    run.hold(Controls::ABILITY, 1);
    run.hold(Controls::NONE, 10);
    assert!(run.enemy().is_alive() && live_areas(&run).is_empty());
}
