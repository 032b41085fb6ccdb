//! The snapshot format. A snapshot is one bit stream, which holds only what the client cannot predict from the
//! snapshots before it. Each part's module has both its writer and its reader.
//!
//! | part | module |
//! |---|---|
//! | a new zone, if there is one | this |
//! | the tick, the acknowledged input and the hero's movement | `header` |
//! | the status, loadout, build, team and nearby loot | `patch` |
//! | tiles | `tiles` |
//! | changes to things (entities) | `changes`, from what `motion` predicts |
//! | archetypes that the client lacks, and new things | `new_things` |
//! | events | `events` |

pub(crate) mod changes;
pub(crate) mod events;
pub(crate) mod header;
pub(crate) mod motion;
pub(crate) mod new_things;
pub(crate) mod patch;
mod row;
pub(crate) mod tiles;

use serde::{Deserialize, Serialize};

use crate::net::pooled_vec::PooledVec;
use crate::world::geometry::Tile;
use crate::world::terrain::TileKind;
use crate::world::view::Zone;

/// The delta between two views of a world. An [`crate::Encoder`] creates it and a [`crate::Replica`] applies it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot(pub(crate) PooledVec<u8>);

/// The data that is sent once, when a hero enters a zone. The client then discards all earlier state.
#[derive(Serialize, Deserialize)]
pub(crate) struct ZoneInit {
    pub zone: Zone,
    pub size: (u8, u8),
    pub legend: Vec<TileKind>,
    pub trail: Vec<(u8, u8)>,
}

impl ZoneInit {
    pub fn trail(&self) -> impl Iterator<Item = Tile> {
        self.trail.iter().map(|&(x, y)| Tile::new(x.into(), y.into()))
    }
}
