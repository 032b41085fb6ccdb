//! Bot navigation: pathfinding and exploration over the part of the map that has been seen.

use protocol::{Controls, DijkstraMap, Point, Replica, TILE, Tile, Visibility};

/// A route is computed again after this long, because more of the map may have been seen.
const ROUTE_LIFETIME_TICKS: u32 = 60;
/// A route with no path from the bot's tile is computed again after this long.
const ROUTE_RETRY_TICKS: u32 = ROUTE_LIFETIME_TICKS / 8;
/// When exploring towards a goal, a tile of distance from the goal counts as this many steps of walking.
const GOAL_WEIGHT: i32 = 2;

/// A cached path to one tile.
struct Route {
    goal: Tile,
    computed_at: u32,
    distances: DijkstraMap,
}

#[derive(Default)]
pub struct Navigator {
    route: Option<Route>,
    frontier: Option<Tile>,
    /// The tick before which no frontier is searched for. A search that finds none covers the whole map, so it is slow.
    search_from: u32,
}

impl Navigator {
    /// Returns the D-pad input for the next step from `here` to `goal`, or `None` if no path is known.
    pub fn step_towards(&mut self, here: Point, goal: Point, world: &Replica) -> Option<Controls> {
        let is_stale = |route: &mut Route| {
            let age = world.tick().abs_diff(route.computed_at);
            route.goal != goal.tile()
                || age > ROUTE_LIFETIME_TICKS
                || age > ROUTE_RETRY_TICKS && route.distances.distance(here.tile()).is_none()
        };
        self.route.take_if(is_stale);
        let route = self.route.get_or_insert_with(|| {
            let (distances, _) = search(goal.tile(), world, |tile| tile == here.tile());
            Route { goal: goal.tile(), computed_at: world.tick(), distances }
        });
        let next = if here.tile() == goal.tile() { goal } else { route.distances.next_step(here.tile())?.centre() };
        Some(Controls::towards(here.angle_to(next)))
    }

    /// Returns the D-pad input for the next step to the nearest edge of the explored map, skipping tiles that are
    /// avoided.
    pub(super) fn explore(
        &mut self,
        here: Point,
        world: &Replica,
        is_avoided: impl Fn(Point) -> bool,
    ) -> Option<Controls> {
        self.walk_to_frontier(here, world, is_avoided, |is_frontier| search(here.tile(), world, is_frontier).1)
    }

    /// Like [`Self::explore`], but prefers an edge that is near `goal`.
    pub(super) fn explore_towards(
        &mut self,
        here: Point,
        goal: Point,
        world: &Replica,
        is_avoided: impl Fn(Point) -> bool,
    ) -> Option<Controls> {
        self.walk_to_frontier(here, world, is_avoided, |is_frontier| {
            let mut best: Option<(i32, Tile)> = None;
            DijkstraMap::flood_fill(world.terrain(), [here.tile()], is_known_open(world), |tile, steps| {
                let cost = i32::from(steps) + GOAL_WEIGHT * tile.centre().distance(goal) / TILE;
                if best.is_none_or(|(least, _)| cost < least) && is_frontier(tile) {
                    best = Some((cost, tile));
                }
                best.is_none_or(|(least, _)| i32::from(steps) < least)
            });
            best.map(|(_, tile)| tile)
        })
    }

    /// Walks to the frontier, which `choose` picks anew whenever the last one has been explored.
    fn walk_to_frontier(
        &mut self,
        here: Point,
        world: &Replica,
        is_avoided: impl Fn(Point) -> bool,
        choose: impl FnOnce(&dyn Fn(Tile) -> bool) -> Option<Tile>,
    ) -> Option<Controls> {
        let is_frontier = |tile: Tile| {
            tile.around(1).any(|near| world.visibility().get(near) == Visibility::Hidden) && !is_avoided(tile.centre())
        };
        if !self.frontier.is_some_and(is_frontier) {
            self.frontier = None;
            if world.tick() < self.search_from {
                return None;
            }
            self.frontier = choose(&is_frontier);
            if self.frontier.is_none() {
                self.search_from = world.tick() + ROUTE_LIFETIME_TICKS;
            }
        }
        let step = self.step_towards(here, self.frontier?.centre(), world);
        // There is no path to this frontier (the level may have changed), so search for another next time.
        if step.is_none() {
            self.frontier = None;
        }
        step
    }
}

/// Returns a test of whether a tile has been seen and can be walked on.
fn is_known_open(world: &Replica) -> impl Fn(Tile) -> bool {
    let (terrain, visibility) = (world.terrain(), world.visibility());
    move |tile| visibility.get(tile) != Visibility::Hidden && !terrain.kind(tile).solid
}

/// Searches outwards from a tile until slightly past the nearest goal. Returns the distances and that goal.
fn search(from: Tile, world: &Replica, is_goal: impl Fn(Tile) -> bool) -> (DijkstraMap, Option<Tile>) {
    const EXTRA_STEPS: u16 = 3;
    let mut found = None;
    let steps = DijkstraMap::flood_fill(world.terrain(), [from], is_known_open(world), |tile, steps| {
        found = found.or_else(|| is_goal(tile).then_some((tile, steps)));
        found.is_none_or(|(_, at)| steps < at + EXTRA_STEPS)
    });
    (steps, found.map(|(tile, _)| tile))
}
