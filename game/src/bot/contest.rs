//! A dungeon bot's decisions about arena objectives: win conditions and the closing ring.

use protocol::{Point, Replica, RunStatus, TILE, Victory};

use super::tactics::hostiles;

/// How far inside a closing ring the bot tries to stay. The margin is wide because the path inwards is seldom straight.
const MARGIN: i32 = 8;

pub(super) fn victory(world: &Replica) -> Option<Victory> {
    world.loadout().contest.as_ref().map(|contest| contest.victory)
}

/// Returns whether moving towards the objective takes priority over fighting.
pub(super) fn is_urgent(world: &Replica, run: &RunStatus, here: Point) -> bool {
    let is_unhindered = || hostiles(world, here).all(|foe| !here.within(foe.position, TILE * 3 / 2));
    !is_safe(run, here) || matches!(victory(world), Some(Victory::Exit | Victory::Treasure)) && is_unhindered()
}

pub(super) fn is_worth_a_detour(victory: Victory, run: &RunStatus, here: Point, prize: Point) -> bool {
    match victory {
        Victory::Score => true,
        Victory::Survival => is_safe(run, prize),
        Victory::Boss => here.within(prize, 8 * TILE),
        Victory::Exit | Victory::Treasure => false,
    }
}

/// Returns whether `spot` is inside the ring by a safe margin, or there is no ring.
pub(super) fn is_safe(run: &RunStatus, spot: Point) -> bool {
    let ring = run.contest.and_then(|contest| contest.goal.zip(contest.ring));
    ring.is_none_or(|(middle, ring)| {
        spot.within(middle.centre(), (i32::from(ring) - MARGIN).max(i32::from(ring) * 2 / 3) * TILE)
    })
}
