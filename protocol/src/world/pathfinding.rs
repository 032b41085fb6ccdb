//! Pathfinding by breadth-first distance maps, for enemies, bots and map validation.

use std::collections::VecDeque;

use super::geometry::Tile;
use super::terrain::Terrain;

const UNREACHED: u16 = u16::MAX;
const ORTHOGONALS: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];
const DIAGONALS: [(i32, i32); 4] = [(1, 1), (-1, 1), (-1, -1), (1, -1)];

/// The number of steps from each tile to the nearest source tile.
#[derive(Clone, Debug, Default)]
pub struct DijkstraMap {
    width: i32,
    steps: Vec<u16>,
}

impl DijkstraMap {
    /// Builds the map over non-solid tiles, up to `limit` steps from the sources.
    pub fn from_walkable(terrain: &Terrain, sources: impl IntoIterator<Item = Tile>, limit: u16) -> Self {
        Self::flood_fill(terrain, sources, |tile| !terrain.kind(tile).solid, |_, steps| steps < limit)
    }

    /// Runs a breadth-first search over passable tiles. It stops at the first tile for which `should_continue(tile,
    /// steps)` is false. A source need not be passable itself.
    pub fn flood_fill(
        terrain: &Terrain,
        sources: impl IntoIterator<Item = Tile>,
        is_passable: impl Fn(Tile) -> bool,
        mut should_continue: impl FnMut(Tile, u16) -> bool,
    ) -> Self {
        let (width, height) = terrain.size();
        let mut steps = vec![UNREACHED; usize::from(width) * usize::from(height)];
        let mut queue = VecDeque::with_capacity(128);
        for tile in sources {
            if let Some(index) = terrain.index(tile).filter(|&index| steps[index] == UNREACHED) {
                steps[index] = 0;
                queue.push_back((tile, 0));
            }
        }
        while let Some((tile, count)) = queue.pop_front()
            && should_continue(tile, count)
        {
            for (dx, dy) in ORTHOGONALS {
                let next = Tile { x: tile.x + dx, y: tile.y + dy };
                if let Some(index) = terrain.index(next).filter(|&index| steps[index] == UNREACHED && is_passable(next))
                {
                    steps[index] = count + 1;
                    queue.push_back((next, count + 1));
                }
            }
        }
        Self { width: width.into(), steps }
    }

    /// Returns the steps from `tile` to the nearest source, or `None` if the search did not reach it.
    pub fn distance(&self, tile: Tile) -> Option<u16> {
        let inside = (0..self.width).contains(&tile.x) && tile.y >= 0;
        inside.then(|| self.steps.get((tile.y * self.width + tile.x) as usize).copied())?.filter(|&n| n != UNREACHED)
    }

    /// Returns whether any orthogonal neighbour of `tile` is reachable.
    pub fn can_approach(&self, tile: Tile) -> bool {
        ORTHOGONALS.into_iter().any(|(dx, dy)| self.distance(tile.offset(dx, dy)).is_some())
    }

    /// Returns the tiles of a shortest way from `tile` to a source, without `tile` itself.
    pub fn route_from(&self, tile: Tile) -> impl Iterator<Item = Tile> {
        std::iter::successors(self.next_step(tile), |&tile| self.next_step(tile))
    }

    /// Returns the neighbour of `tile` that is nearest to a source, or `None` if none is nearer than `tile`. Diagonal
    /// steps never cut a corner.
    pub fn next_step(&self, tile: Tile) -> Option<Tile> {
        let steps = |dx, dy| self.distance(tile.offset(dx, dy));
        let diagonals = DIAGONALS.into_iter().filter(|&(dx, dy)| steps(dx, 0).is_some() && steps(0, dy).is_some());
        let neighbours =
            ORTHOGONALS.into_iter().chain(diagonals).filter_map(|(dx, dy)| Some((steps(dx, dy)?, tile.offset(dx, dy))));
        neighbours
            .min_by_key(|&(count, _)| count)
            .filter(|&(count, _)| count < steps(0, 0).unwrap_or(UNREACHED))
            .map(|neighbour| neighbour.1)
    }
}
