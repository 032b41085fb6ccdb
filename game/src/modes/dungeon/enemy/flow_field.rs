//! Enemy pathfinding: a flow field that leads to the nearest hero.

use std::cell::OnceCell;
use std::sync::Arc;

use protocol::{DijkstraMap, Terrain, Tile};

/// The longest path, in tiles, along which an enemy chases a hero that it cannot see.
const MAX_CHASE_STEPS: u16 = 18;

/// The walking distance from each tile to the nearest hero. It is computed on first use, because on most ticks no enemy
/// is chasing.
pub(crate) struct FlowField {
    terrain: Arc<Terrain>,
    pub hero_tiles: Vec<Tile>,
    distances: OnceCell<DijkstraMap>,
}

impl FlowField {
    pub fn new(terrain: Arc<Terrain>, hero_tiles: Vec<Tile>) -> Self {
        Self { terrain, hero_tiles, distances: OnceCell::new() }
    }

    pub fn distances(&self) -> &DijkstraMap {
        self.distances
            .get_or_init(|| DijkstraMap::from_walkable(&self.terrain, self.hero_tiles.iter().copied(), MAX_CHASE_STEPS))
    }
}
