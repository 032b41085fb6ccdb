//! The way to the nearest hero, for enemies that hunt.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use protocol::{Terrain, Tile};

use crate::path::Distances;

/// How many steps an enemy will follow a hero that it cannot see.
const STEPS: u16 = 18;

/// It is worked out when it is first asked for, since on most ticks nothing hunts.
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
