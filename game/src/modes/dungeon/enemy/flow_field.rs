//! Enemy pathfinding: a flow field that leads to the nearest hero.

use std::cell::OnceCell;
use std::sync::Arc;

use protocol::{DijkstraMap, Point, Terrain, Tile};

/// The longest path, in tiles, along which an enemy chases a hero that it cannot see.
const MAX_CHASE_STEPS: u16 = 18;

/// The walking distance from each tile to the nearest hero.
pub(crate) struct FlowField {
    terrain: Arc<Terrain>,
    sources: Vec<Source>,
}

/// One hero's part of the field. It is computed on first use, because on most ticks no enemy is chasing that hero, and
/// it lasts until the hero steps on another tile.
struct Source {
    tile: Tile,
    distances: OnceCell<DijkstraMap>,
}

impl FlowField {
    pub fn new(terrain: Arc<Terrain>) -> Self {
        Self { terrain, sources: Vec::new() }
    }

    pub fn update(&mut self, terrain: &Arc<Terrain>, heroes: &[Point]) {
        if !Arc::ptr_eq(&self.terrain, terrain) {
            *self = Self::new(terrain.clone());
        }
        self.sources.retain(|source| heroes.iter().any(|hero| hero.tile() == source.tile));
        for tile in heroes.iter().map(|hero| hero.tile()) {
            if self.sources.iter().all(|source| source.tile != tile) {
                self.sources.push(Source { tile, distances: OnceCell::new() });
            }
        }
    }

    /// Returns the steps from `tile` to the nearest hero, if there are at most `MAX_CHASE_STEPS`.
    pub fn distance(&self, tile: Tile) -> Option<u16> {
        let mut best = MAX_CHASE_STEPS + 1;
        for source in &self.sources {
            // No walk is shorter than this, so most heroes need no search.
            let least = source.tile.x.abs_diff(tile.x) + source.tile.y.abs_diff(tile.y);
            if least < best.into() {
                let search = || DijkstraMap::around(&self.terrain, source.tile, MAX_CHASE_STEPS);
                best = source.distances.get_or_init(search).distance(tile).map_or(best, |steps| steps.min(best));
            }
        }
        (best <= MAX_CHASE_STEPS).then_some(best)
    }

    /// Returns the next tile on the way from `tile` to the nearest hero.
    pub fn next_step(&self, tile: Tile) -> Option<Tile> {
        DijkstraMap::step_downhill(tile, |tile| self.distance(tile))
    }
}
