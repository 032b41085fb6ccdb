//! What a hero has achieved in a run, and the map that it has explored.

use std::collections::BTreeSet;
use std::sync::Arc;

use protocol::{Point, TILE, Tile};

use crate::modes::dungeon::world::digest_fields;
use crate::progression::codex::Encounters;

/// The minimum distance between the points of a hero's trail, in world units.
const TRAIL_SPACING: i32 = 2 * TILE;

/// A hero's progress in this run that is kept even if it dies or withdraws.
#[derive(Debug, Default)]
pub(crate) struct RunRecord {
    /// The experience gained in this run.
    pub experience: u32,
    pub kills: u32,
    /// How many of the kills were elites, and how many were rivals.
    pub elites: u32,
    pub rivals: u32,
    /// The number of drops that this hero was the first to pick up, indexed by rarity.
    pub finds_by_rarity: [u16; 5],
    pub encounters: Encounters,
}

/// What a hero has seen of its current level.
#[derive(Debug, Default)]
pub(crate) struct Exploration {
    /// Tiles that the hero has stood on, from which a client reveals the map.
    pub trail: Arc<Vec<Tile>>,
    /// The tile from which the trail was last checked.
    last_tile: Option<Tile>,
    pub exits_found: Vec<Tile>,
    /// Whether the hero has used a map here.
    pub is_charted: bool,
    /// The indices of the special rooms that the hero has entered.
    pub special_rooms: BTreeSet<usize>,
}

digest_fields!(RunRecord { experience, kills, elites, rivals, finds_by_rarity, encounters });
digest_fields!(Exploration { trail, exits_found, is_charted, special_rooms } except { last_tile });

impl Exploration {
    /// Records an exit, and returns whether it is new to the hero.
    pub fn find_exit(&mut self, exit: Tile) -> bool {
        let is_new = !self.exits_found.contains(&exit);
        self.exits_found.extend(is_new.then_some(exit));
        is_new
    }

    /// Extends the trail, unless it already passes near `position`.
    pub fn visit(&mut self, position: Point) {
        let is_new_tile = self.last_tile.replace(position.tile()) != Some(position.tile());
        if is_new_tile && self.trail.iter().rev().all(|tile| !tile.centre().within(position, TRAIL_SPACING)) {
            Arc::make_mut(&mut self.trail).push(position.tile());
        }
    }
}
