//! Enemy pathfinding: a flow field that leads to the nearest hero.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use protocol::{Terrain, Tile};

use crate::path::Distances;

/// The longest path, in tiles, along which an enemy chases a hero that it cannot see.
const STEPS: u16 = 18;

/// The walking distance from each tile to the nearest hero. It is computed on first use, because on most ticks no enemy
/// is chasing.
pub(super) struct Scent {
    terrain: Arc<Terrain>,
    pub heroes: Vec<Tile>,
    steps: OnceCell<Distances>,
}

impl Scent {
    pub fn new(terrain: Arc<Terrain>, heroes: Vec<Tile>) -> Self {
        Self { terrain, heroes, steps: OnceCell::new() }
    }

    pub fn steps(&self) -> &Distances {
        self.steps.get_or_init(|| Distances::on_foot(&self.terrain, self.heroes.iter().copied(), STEPS))
    }
}

impl Hash for Scent {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.heroes.hash(state);
    }
}
