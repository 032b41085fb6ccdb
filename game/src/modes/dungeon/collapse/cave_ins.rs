//! Runs the cave-ins: closes exits and stairs, buries rooms with all that is in them, and drops rocks near heroes.

use std::sync::Arc;

use protocol::{Angle, NoticeKind, Point, SIGHT_RANGE, TILE};

use crate::content::DisconnectRule;
use crate::core::rng::Rng;
use crate::mode::Effects;
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::level::cave_ins::CaveIns;
use crate::modes::dungeon::level::exits::EXIT_RADIUS;
use crate::modes::dungeon::level::floor_plan::TileArea;
use crate::modes::dungeon::level::hazards::Hazard;
use crate::modes::dungeon::level::visual_effects::Fx;
use crate::modes::dungeon::world::{Rules, SimContext, World};

/// A falling area shows a rock on every this many tiles along each axis.
const ROCKFALL_SPACING_TILES: i32 = 3;
/// The furthest from a hero that a rock falls, in world units.
const MAX_ROCK_DISTANCE: i32 = 2 * TILE;

/// Schedules each level's cave-ins and the closing of its exits, frees its last exit, and shows that to its heroes. The
/// stairs fall in, so that nobody arrives in a room that is already doomed.
pub(super) fn begin(World { rules, sim, levels, heroes, .. }: &mut World) {
    for level in levels {
        let cave_ins = CaveIns::schedule(&level.plan, &level.terrain, rules, sim);
        for exit in &mut level.exits {
            let tile = exit.thing.position.tile();
            // The first room is marked at once, so its exit gets half of the warning's time.
            let room = cave_ins.areas.iter().find(|it| it.area.contains(tile));
            exit.closes_at = room.map(|it| it.marked_at.max(sim.now.midpoint(it.falls_at)));
            if exit.closes_at.is_none() {
                exit.set_lock(None, sim);
                for hero in heroes.iter_mut().filter(|hero| hero.depth == level.zone.depth) {
                    hero.exploration.find_exit(tile);
                }
            }
        }
        level.cave_ins = Some(cave_ins);
        if let Some(stairs) = level.stairs.take() {
            level.visuals.spawn_effect(Fx::new("fx.rockfall", "rockfall"), stairs.position, sim);
        }
    }
}

pub(super) fn update(
    stage: u8,
    World { rules, sim, levels, heroes, .. }: &mut World,
    rng: &mut Rng,
    effects: &mut Effects,
) {
    let rock_interval = rules.content.collapse.stage(stage).and_then(|def| def.rock_every);
    for level in levels {
        let Some(cave_ins) = &mut level.cave_ins else { continue };
        cave_ins.update_warnings(sim);
        let falling: Vec<_> =
            cave_ins.areas.iter().filter(|it| it.falls_at == sim.now).map(|it| (it.area, it.is_room)).collect();
        let mut present: Vec<&mut Hero> =
            heroes.iter_mut().filter(|it| it.depth == level.zone.depth && it.is_playing()).collect();
        close_due_exits(level, &present, sim, effects);
        for &(area, is_room) in &falling {
            show_fall(area, is_room, level, &present, sim);
            bury(area, level, sim.now);
        }
        if !falling.is_empty() {
            move_corpses_clear(level);
            crush_or_push_clear(&mut present, level, rules);
        }
        for hero in present {
            if rock_interval.is_some_and(|ticks| rng.below(ticks.0) == 0) {
                let offset = Angle(rng.below(256) as u8).vector(rng.between(0, MAX_ROCK_DISTANCE));
                drop_rock(hero.body.position + offset, level, rules, sim);
            }
        }
    }
}

fn close_due_exits(level: &mut Level, heroes: &[&mut Hero], sim: &mut SimContext, effects: &mut Effects) {
    for index in 0..level.exits.len() {
        if level.exits[index].closes_at != Some(sim.now) {
            continue;
        }
        level.exits[index].close(sim);
        let is_one_left = level.exits.iter().filter(|exit| !exit.is_closed()).count() == 1;
        let text = if is_one_left { "Only the last exit is left." } else { "An exit has closed." };
        for hero in heroes {
            hero.notify(text, NoticeKind::ExitClosed, None, effects);
        }
    }
}

/// Shows rocks falling over an area, if a hero is near enough to be sent them.
fn show_fall(area: TileArea, is_room: bool, level: &mut Level, heroes: &[&mut Hero], sim: &mut SimContext) {
    let is_watched = |at: Point| heroes.iter().any(|hero| hero.body.position.within(at, SIGHT_RANGE));
    if is_room {
        level.visuals.spawn_effect(Fx::sound_only("cave_in"), area.centre(), sim);
    }
    for tile in area.tiles().filter(|tile| tile.x % ROCKFALL_SPACING_TILES == 0 && tile.y % ROCKFALL_SPACING_TILES == 0)
    {
        if !level.terrain.kind(tile).wall && is_watched(tile.centre()) {
            level.visuals.spawn_effect(Fx::silent("fx.rockfall"), tile.centre(), sim);
        }
    }
}

/// Fills an area with rubble, and removes its traps and every enemy but the hunter, which digs itself out elsewhere.
fn bury(area: TileArea, level: &mut Level, now: u32) {
    let terrain = Arc::make_mut(&mut level.terrain);
    for tile in area.tiles() {
        if !terrain.kind(tile).wall {
            terrain.set(tile, level.rubble_code);
        }
    }
    level.props.traps.retain(|trap| !area.contains(trap.thing.position.tile()));
    for enemy in level.enemies.extract_if(.., |enemy| !enemy.is_hunter && area.contains(enemy.thing.position.tile())) {
        level.hazards.cancel(enemy.thing.id, now);
    }
}

/// Moves buried corpses to the edge of the rubble, so that their gear can still be rescued or plundered.
fn move_corpses_clear(level: &mut Level) {
    for index in 0..level.loot.corpses.len() {
        level.loot.corpses[index].thing.position = level.clear_of_rubble(level.loot.corpses[index].thing.position);
    }
}

/// Kills the heroes under the rubble. A disconnected hero could not heed the warning, so if the ruleset would withdraw
/// it, its grace period ends now instead.
fn crush_or_push_clear(heroes: &mut [&mut Hero], level: &Level, rules: &Rules) {
    for hero in heroes {
        let can_withdraw = matches!(rules.ruleset.when_abandoned, DisconnectRule::Withdraw) && hero.is_up();
        if level.terrain.code(hero.body.position.tile()) != level.rubble_code {
            hero.step_clear_of_walls(&level.terrain);
        } else if let Some(since) = hero.player.disconnected_since.as_mut().filter(|_| can_withdraw) {
            *since = since.saturating_sub(rules.ruleset.grace.0);
        } else {
            hero.crush("A cave-in");
        }
    }
}

/// Starts the warning of a falling rock, unless it would reach into an exit: a hero must be able to stand there to
/// extract.
pub(crate) fn drop_rock(at: Point, level: &mut Level, rules: &Rules, sim: &mut SimContext) {
    let def = &rules.content.collapse.cave_ins;
    let shelter = EXIT_RADIUS + def.rock_radius.0;
    let is_sheltered = level.exits.iter().any(|exit| !exit.is_closed() && at.within(exit.thing.position, shelter));
    if !is_sheltered && !level.terrain.kind(at.tile()).solid {
        let tick = sim.now + def.rock_windup.0;
        let scaling = level.tuning.enemy_scaling;
        let rock = Hazard::environmental(def.rock_radius.0, at, tick, def.rock_atk, "A falling rock", scaling);
        level.hazards.schedule(rock, Fx::new("fx.rockfall", "rockfall"), &mut level.visuals, sim);
    }
}
