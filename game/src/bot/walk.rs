//! Finding the way over the part of the map that has been seen.

use protocol::{Controls, Point, Replica, Sight, Tile};

use crate::path::Distances;

#[derive(Default)]
pub struct Walker {
    /// Where it is going, when the route was worked out, and the steps from each tile.
    route: Option<(Tile, u32, Distances)>,
    frontier: Option<Tile>,
}

impl Walker {
    /// The D-pad for the next step from `here` to `goal`, if a way is known.
    pub fn towards(&mut self, here: Point, goal: Point, world: &Replica) -> Option<Controls> {
        const STALE_TICKS: u32 = 60;
        self.route.take_if(|(tile, since, _)| *tile != goal.tile() || world.tick().abs_diff(*since) > STALE_TICKS);
        let (_, _, steps) = self.route.get_or_insert_with(|| (goal.tile(), world.tick(), flood(goal.tile(), world)));
        let next = if here.tile() == goal.tile() { goal } else { steps.downhill(here.tile())?.centre() };
        Some(Controls::towards(here.angle_to(next)))
    }

    /// The D-pad for the next step to the nearest edge of the known map, if there is one.
    pub(super) fn explore(&mut self, here: Point, world: &Replica) -> Option<Controls> {
        let is_edge = |tile: Tile| tile.around(1).any(|near| world.chart().sight(near) == Sight::Hidden);
        if !self.frontier.is_some_and(is_edge) {
            let steps = flood(here.tile(), world);
            let reachable = world.terrain().tiles().filter_map(|tile| Some((steps.to(tile)?, tile)));
            self.frontier = reachable.filter(|&(_, tile)| is_edge(tile)).min().map(|(_, tile)| tile);
        }
        self.towards(here, self.frontier?.centre(), world)
    }
}

fn flood(from: Tile, world: &Replica) -> Distances {
    let is_open = |tile| world.chart().sight(tile) != Sight::Hidden && !world.terrain().kind(tile).solid;
    Distances::flood(world.terrain(), [from], u16::MAX, is_open)
}
