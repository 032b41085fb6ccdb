//! Bot navigation: pathfinding and exploration over the part of the map that has been seen.

use protocol::{Controls, Point, Replica, Tile, Visibility};

use crate::core::pathfinding::DijkstraMap;

#[derive(Default)]
pub struct Navigator {
    /// The cached route: the goal, the tick on which it was computed, and each tile's distance to the goal.
    route: Option<(Tile, u32, DijkstraMap)>,
    frontier: Option<Tile>,
}

impl Navigator {
    /// Returns the D-pad input for the next step from `here` to `goal`, or `None` if no path is known.
    pub fn step_towards(&mut self, here: Point, goal: Point, world: &Replica) -> Option<Controls> {
        const STALE_TICKS: u32 = 60;
        let is_stale = |(tile, since, steps): &mut (Tile, u32, DijkstraMap)| {
            let age = world.tick().abs_diff(*since);
            *tile != goal.tile() || age > STALE_TICKS || age > STALE_TICKS / 8 && steps.distance(here.tile()).is_none()
        };
        self.route.take_if(is_stale);
        let compute_route = || (goal.tile(), world.tick(), search(goal.tile(), world, |tile| tile == here.tile()).0);
        let (_, _, steps) = self.route.get_or_insert_with(compute_route);
        let next = if here.tile() == goal.tile() { goal } else { steps.next_step(here.tile())?.centre() };
        Some(Controls::towards(here.angle_to(next)))
    }

    /// Returns the D-pad input for the next step to the nearest edge of the explored map, skipping tiles that are
    /// avoided.
    pub(crate) fn explore(
        &mut self,
        here: Point,
        world: &Replica,
        is_avoided: impl Fn(Point) -> bool,
    ) -> Option<Controls> {
        let is_frontier = |tile: Tile| {
            tile.around(1).any(|near| world.visibility().get(near) == Visibility::Hidden) && !is_avoided(tile.centre())
        };
        if !self.frontier.is_some_and(is_frontier) {
            self.frontier = search(here.tile(), world, is_frontier).1;
        }
        let step = self.step_towards(here, self.frontier?.centre(), world);
        // There is no path to this frontier (the level may have changed), so search for another next time.
        if step.is_none() {
            self.frontier = None;
        }
        step
    }
}

/// Searches outwards from a tile until slightly past the nearest goal. Returns the distances and that goal.
fn search(from: Tile, world: &Replica, is_goal: impl Fn(Tile) -> bool) -> (DijkstraMap, Option<Tile>) {
    const EXTRA_STEPS: u16 = 3;
    let is_open = |tile| world.visibility().get(tile) != Visibility::Hidden && !world.terrain().kind(tile).solid;
    let mut found = None;
    let steps = DijkstraMap::flood_fill(world.terrain(), [from], is_open, |tile, steps| {
        found = found.or_else(|| is_goal(tile).then_some((tile, steps)));
        found.is_none_or(|(_, at)| steps < at + EXTRA_STEPS)
    });
    (steps, found.map(|(tile, _)| tile))
}
