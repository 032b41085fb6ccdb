//! The collapse of a dungeon, as a client sees it: its stages, cave-ins and exits.

use serde::{Deserialize, Serialize};

use crate::world::geometry::{Point, TILE, Tile};

/// The ticks on which the collapse's stages begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CollapseSchedule(pub [u32; Self::STAGES]);

impl CollapseSchedule {
    /// The number of stages. They count from 1, and 0 is the time before the first.
    pub const STAGES: usize = 4;
    /// The stage in which patrols appear and cleared rooms refill.
    pub const PATROLS: u8 = 1;
    /// The stage in which the hunter appears.
    pub const HUNTER: u8 = 2;
    /// The stage in which the outer rooms cave in and the exits close.
    pub const CAVE_INS: u8 = 3;
    /// The stage in which the rest of the rooms cave in.
    pub const FINAL: u8 = 4;

    /// Returns the stage at `tick`.
    pub fn stage_at(self, tick: u32) -> u8 {
        self.0.iter().filter(|&&start| start <= tick).count() as u8
    }

    /// Returns the tick on which a stage begins. It is 0 for a stage that does not exist.
    pub fn start_of(self, stage: u8) -> u32 {
        self.0.get(usize::from(stage).wrapping_sub(1)).copied().unwrap_or(0)
    }
}

/// The size of an area that is about to cave in, and the length of its warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CaveIn {
    /// The area's width, in tiles.
    pub columns: u8,
    /// The area's height, in tiles.
    pub rows: u8,
    /// The ticks from the start of the thing's pose until the roof falls.
    pub ticks: u16,
}

impl CaveIn {
    /// Returns the area's north-west tile, given its centre.
    pub fn first_tile(self, centre: Point) -> Tile {
        (centre - Point::new((i32::from(self.columns) - 1) * TILE / 2, (i32::from(self.rows) - 1) * TILE / 2)).tile()
    }

    /// Returns whether `tile` is in the area, whose centre is `centre`.
    pub fn covers(self, centre: Point, tile: Tile) -> bool {
        let offset = tile.centre() - centre;
        2 * offset.x.abs() < i32::from(self.columns) * TILE && 2 * offset.y.abs() < i32::from(self.rows) * TILE
    }
}

/// What an exit asks for before it can be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ExitLock {
    /// The level's key, which would otherwise open its vault.
    Key,
    /// This much of the Crux found in the run.
    Toll(u32),
    /// A lever in another room.
    Lever,
}

/// An exit that a hero has found, and that has not closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownExit {
    /// The exit's centre.
    pub tile: Tile,
    /// What the exit still asks for, if anything.
    pub lock: Option<ExitLock>,
    /// The tick on which the exit closes. It is known once the cave-ins have begun, and the last exit has none.
    pub closes_at: Option<u32>,
}
