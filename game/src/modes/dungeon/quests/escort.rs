//! How a freed prisoner follows its hero.

use protocol::{DijkstraMap, PIXEL, Point, Pose, TILE, move_and_slide};

use crate::core::entities::set_pose;
use crate::modes::dungeon::hero::goals::Escort;
use crate::modes::dungeon::level::Level;

/// A prisoner's speed, in world units per tick. It is a little under a hero's.
const SPEED: i32 = 9 * PIXEL / 4;
/// A prisoner stops this near to its hero, in world units.
const FOLLOW_DISTANCE: i32 = TILE * 3 / 2;
/// A prisoner does not move while an enemy is this near, in world units.
const FEAR_RANGE: i32 = 2 * TILE;
/// A prisoner who is more steps than this from its hero waits to be fetched.
const MAX_STEPS: u16 = 24;

/// Moves a prisoner one tick towards its hero, who is at `hero` on `level`. It takes the stairs with the hero.
pub(super) fn follow(prisoner: &mut Escort, hero: Point, depth: u8, level: &Level, now: u32) {
    if prisoner.depth != depth {
        prisoner.depth = depth;
        prisoner.thing.position = hero;
    }
    let here = prisoner.thing.position;
    let is_afraid = || {
        level.enemies.iter().any(|it| it.is_alive() && !it.is_hiding() && here.within(it.thing.position, FEAR_RANGE))
    };
    let step = if here.within(hero, FOLLOW_DISTANCE) || is_afraid() { None } else { next_step(prisoner, hero, level) };
    if let Some(next) = step {
        prisoner.thing.angle = here.angle_to(next);
        prisoner.thing.position = move_and_slide(&level.terrain, here, prisoner.thing.angle.vector(SPEED));
    }
    set_pose(&mut prisoner.thing, if step.is_some() { Pose::Walk } else { Pose::Idle }, now);
}

fn next_step(prisoner: &mut Escort, hero: Point, level: &Level) -> Option<Point> {
    if prisoner.hero_tile.replace(hero.tile()) != Some(hero.tile()) {
        prisoner.route = DijkstraMap::from_walkable(&level.terrain, [hero.tile()], MAX_STEPS);
    }
    prisoner.route.next_step(prisoner.thing.position.tile()).map(|tile| tile.centre())
}
