//! A dungeon bot's decisions about arena objectives: win conditions and the closing ring.

use protocol::{Point, Replica, RunStatus, TILE, WinCondition};

use super::combat::hostiles;

/// How far inside a closing ring the bot tries to stay. The margin is wide because the path inwards is seldom straight.
const RING_MARGIN_TILES: i32 = 8;

pub(crate) fn win_condition(world: &Replica) -> Option<WinCondition> {
    world.loadout().contest.as_ref().map(|contest| contest.win_condition)
}

/// Returns whether moving towards the objective takes priority over fighting.
pub(crate) fn is_urgent(world: &Replica, run: &RunStatus, here: Point) -> bool {
    let no_enemy_near = || hostiles(world, here).all(|enemy| !here.within(enemy.position, TILE * 3 / 2));
    !is_inside_ring(run, here)
        || matches!(win_condition(world), Some(WinCondition::Exit | WinCondition::Treasure)) && no_enemy_near()
}

pub(crate) fn is_worth_a_detour(victory: WinCondition, run: &RunStatus, here: Point, loot: Point) -> bool {
    match victory {
        WinCondition::Score => true,
        WinCondition::Survival => is_inside_ring(run, loot),
        WinCondition::Boss => here.within(loot, 8 * TILE),
        WinCondition::Exit | WinCondition::Treasure => false,
    }
}

/// Returns whether `spot` is inside the ring by a safe margin, or there is no ring.
pub(crate) fn is_inside_ring(run: &RunStatus, spot: Point) -> bool {
    let ring = run.contest.and_then(|contest| contest.goal.zip(contest.ring_radius));
    ring.is_none_or(|(centre, ring)| {
        spot.within(centre.centre(), (i32::from(ring) - RING_MARGIN_TILES).max(i32::from(ring) * 2 / 3) * TILE)
    })
}
