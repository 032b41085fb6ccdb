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
    /// The north-west corner of the rectangle of tiles that the map covers.
    corner: Tile,
    width: i32,
    height: i32,
    steps: Vec<u16>,
}

impl DijkstraMap {
    /// Builds the map over non-solid tiles, up to `limit` steps from the sources.
    pub fn from_walkable(terrain: &Terrain, sources: impl IntoIterator<Item = Tile>, limit: u16) -> Self {
        Self::flood_fill(terrain, sources, |tile| !terrain.kind(tile).solid, |_, steps| steps < limit)
    }

    /// Builds the map over non-solid tiles, up to `limit` steps from one source. Its cost does not depend on the size of
    /// the terrain.
    pub fn around(terrain: &Terrain, source: Tile, limit: u16) -> Self {
        let radius = i32::from(limit);
        let mut map = Self::unreached(source.offset(-radius, -radius), 2 * radius + 1, 2 * radius + 1);
        map.search([source], |tile| !terrain.kind(tile).solid, |_, steps| steps < limit);
        map
    }

    /// Runs a breadth-first search over passable tiles. It stops at the first tile for which `should_continue(tile,
    /// steps)` is false. A source need not be passable itself.
    pub fn flood_fill(
        terrain: &Terrain,
        sources: impl IntoIterator<Item = Tile>,
        is_passable: impl Fn(Tile) -> bool,
        should_continue: impl FnMut(Tile, u16) -> bool,
    ) -> Self {
        let (width, height) = terrain.size();
        let mut map = Self::unreached(Tile::default(), width.into(), height.into());
        map.search(sources, is_passable, should_continue);
        map
    }

    /// Returns the steps from `tile` to the nearest source, or `None` if the search did not reach it.
    #[inline]
    pub fn distance(&self, tile: Tile) -> Option<u16> {
        Some(self.steps[self.index(tile)?]).filter(|&steps| steps != UNREACHED)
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
        Self::step_downhill(tile, |tile| self.distance(tile))
    }

    /// Does what [`Self::next_step`] does, for any function that gives a tile's distance.
    pub fn step_downhill(tile: Tile, distance: impl Fn(Tile) -> Option<u16>) -> Option<Tile> {
        let steps = |dx, dy| distance(tile.offset(dx, dy));
        let diagonals = DIAGONALS.into_iter().filter(|&(dx, dy)| steps(dx, 0).is_some() && steps(0, dy).is_some());
        let neighbours =
            ORTHOGONALS.into_iter().chain(diagonals).filter_map(|(dx, dy)| Some((steps(dx, dy)?, tile.offset(dx, dy))));
        neighbours
            .min_by_key(|&(count, _)| count)
            .filter(|&(count, _)| count < steps(0, 0).unwrap_or(UNREACHED))
            .map(|neighbour| neighbour.1)
    }

    fn unreached(corner: Tile, width: i32, height: i32) -> Self {
        Self { corner, width, height, steps: vec![UNREACHED; (width * height) as usize] }
    }

    #[inline]
    fn index(&self, tile: Tile) -> Option<usize> {
        let (x, y) = (tile.x - self.corner.x, tile.y - self.corner.y);
        ((x as u32) < self.width as u32 && (y as u32) < self.height as u32).then(|| (y * self.width + x) as usize)
    }

    fn search(
        &mut self,
        sources: impl IntoIterator<Item = Tile>,
        is_passable: impl Fn(Tile) -> bool,
        mut should_continue: impl FnMut(Tile, u16) -> bool,
    ) {
        let mut queue = VecDeque::with_capacity(64);
        for tile in sources {
            if let Some(index) = self.index(tile).filter(|&index| self.steps[index] == UNREACHED) {
                self.steps[index] = 0;
                queue.push_back((tile, 0));
            }
        }
        while let Some((tile, count)) = queue.pop_front()
            && should_continue(tile, count)
        {
            for (dx, dy) in ORTHOGONALS {
                let next = tile.offset(dx, dy);
                if let Some(index) = self.index(next)
                    && self.steps[index] == UNREACHED
                    && is_passable(next)
                {
                    self.steps[index] = count + 1;
                    queue.push_back((next, count + 1));
                }
            }
        }
    }
}
