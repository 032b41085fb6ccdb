//! The tile map of one level, with line-of-sight and earshot tests.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::world::geometry::Tile;
use crate::world::line_of_sight::in_sight;

/// The distance that sound travels, including through walls.
const EARSHOT_TILES: i32 = 8;

/// A light source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Glow {
    /// The RGB colour at the light's centre. 128 leaves art at its original brightness.
    pub colour: [u8; 3],
    /// The light's radius, in tiles.
    pub radius: u8,
    /// Whether the light flickers.
    pub flicker: bool,
}

/// A kind of tile: its appearance, and what it blocks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TileKind {
    /// The art name of the floor or wall.
    pub ground: String,
    /// The art name of the prop on the tile.
    pub prop: Option<String>,
    /// Whether the prop is drawn under actors.
    pub is_prop_flat: bool,
    /// Whether the tile blocks movement.
    pub solid: bool,
    /// Whether the tile blocks sight and projectiles.
    pub wall: bool,
    /// The light that the tile emits.
    pub glow: Option<Glow>,
}

/// A tile map. Tiles that are outside it, or not yet received, are solid walls with no art.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Terrain {
    width: u8,
    height: u8,
    /// The kinds of tile, indexed by code. Code 0 means "unknown". It is shared, because opening a door copies the map.
    legend: Arc<Vec<TileKind>>,
    cells: Vec<u8>,
    /// Whether each code is a wall. Tests of sight read this, because it is far smaller than the legend.
    wall_codes: [u64; 4],
}

impl Terrain {
    /// The code of a tile that is off the map, or not yet received.
    pub(crate) const UNKNOWN_CODE: u8 = 0;

    /// Creates a map of unknown tiles.
    pub fn new(width: u8, height: u8) -> Self {
        let unknown = TileKind { solid: true, wall: true, ..TileKind::default() };
        let cells = vec![Self::UNKNOWN_CODE; usize::from(width) * usize::from(height)];
        let mut terrain = Self { width, height, legend: Arc::default(), cells, wall_codes: [0; _] };
        terrain.add_kind(unknown);
        terrain
    }

    /// Returns the width and height, in tiles.
    pub fn size(&self) -> (u8, u8) {
        (self.width, self.height)
    }

    /// Returns every tile, in the order of [`Terrain::index`].
    pub fn tiles(&self) -> impl Iterator<Item = Tile> + use<> {
        let (width, height) = (i32::from(self.width), i32::from(self.height));
        (0..height).flat_map(move |y| (0..width).map(move |x| Tile::new(x, y)))
    }

    /// Returns the row-major index of `tile`, if it is on the map.
    #[inline]
    pub fn index(&self, tile: Tile) -> Option<usize> {
        let inside = (tile.x as u32) < u32::from(self.width) && (tile.y as u32) < u32::from(self.height);
        inside.then(|| tile.y as usize * usize::from(self.width) + tile.x as usize)
    }

    /// Returns the kinds of tile, indexed by code.
    pub fn legend(&self) -> &[TileKind] {
        &self.legend
    }

    /// Returns the code of `kind`, adding it to the legend if it is new. Returns `None` if all 256 codes are taken.
    pub fn intern_kind(&mut self, kind: &TileKind) -> Option<u8> {
        let known = self.legend.iter().position(|other| other == kind);
        let code = u8::try_from(known.unwrap_or(self.legend.len())).ok()?;
        if known.is_none() {
            self.add_kind(kind.clone());
        }
        Some(code)
    }

    /// Returns the index of the tile's kind in the legend, or 0 for an unknown tile.
    #[inline]
    pub fn code(&self, tile: Tile) -> u8 {
        self.index(tile).map_or(Self::UNKNOWN_CODE, |index| self.cells[index])
    }

    /// Returns the codes of some columns of row `y`, or nothing unless they are all on the map.
    pub fn codes(&self, columns: Range<i32>, y: i32) -> &[u8] {
        let first = self.index(Tile::new(columns.start, y)).filter(|_| columns.end <= self.width.into());
        first.map_or(&[], |first| &self.cells[first..][..columns.len()])
    }

    /// Returns whether a tile is part of the footprint of a large prop that stands on another tile: it is solid, though
    /// it has no prop and its ground can be walked on elsewhere.
    pub fn is_footprint(&self, tile: Tile) -> bool {
        let kind = self.kind(tile);
        kind.solid && !kind.wall && kind.prop.is_none() && self.is_walkable_ground(&kind.ground)
    }

    /// Returns whether any kind of tile with this ground art can be walked on.
    pub fn is_walkable_ground(&self, ground: &str) -> bool {
        self.legend.iter().any(|kind| !kind.solid && kind.ground == ground)
    }

    /// Sets a tile. A tile off the map or a code outside the legend is ignored.
    pub fn set(&mut self, tile: Tile, code: u8) {
        if let Some(index) = self.index(tile).filter(|_| usize::from(code) < self.legend.len()) {
            self.cells[index] = code;
        }
    }

    /// Returns the tile's kind.
    #[inline]
    pub fn kind(&self, tile: Tile) -> &TileKind {
        &self.legend[usize::from(self.code(tile))]
    }

    /// Returns whether there is a line of sight between two tiles. The result is symmetric.
    pub fn in_sight(&self, from: Tile, to: Tile) -> bool {
        in_sight(from, to, |tile| self.is_wall(tile))
    }

    /// Returns whether the tile blocks sight and projectiles.
    #[inline]
    pub fn is_wall(&self, tile: Tile) -> bool {
        let code = self.code(tile);
        self.wall_codes[usize::from(code / 64)] >> (code % 64) & 1 == 1
    }

    /// Returns whether a sound on one tile can be heard on the other: whether they are at most 8 tiles apart. Walls do
    /// not block sound.
    pub fn in_earshot(&self, from: Tile, to: Tile) -> bool {
        (to.x - from.x).pow(2) + (to.y - from.y).pow(2) <= EARSHOT_TILES.pow(2)
    }

    /// Returns whether an event on one tile can be seen or heard from the other.
    pub fn in_sight_or_earshot(&self, from: Tile, to: Tile) -> bool {
        self.in_earshot(from, to) || self.in_sight(from, to)
    }

    /// Creates a map of unknown tiles, with a legend from a snapshot.
    pub(crate) fn with_legend(width: u8, height: u8, kinds: &[TileKind]) -> Self {
        let mut terrain = Self::new(width, height);
        for kind in kinds.iter().take(u8::MAX.into()) {
            terrain.add_kind(kind.clone());
        }
        terrain
    }

    fn add_kind(&mut self, kind: TileKind) {
        let code = self.legend.len();
        self.wall_codes[code / 64] |= u64::from(kind.wall) << (code % 64);
        Arc::make_mut(&mut self.legend).push(kind);
    }
}

#[cfg(test)]
impl Terrain {
    /// Creates a map from rows of text, in which `#` is a wall.
    pub(crate) fn from_ascii(rows: &[&str]) -> Self {
        let mut terrain = Self::new(rows[0].len() as u8, rows.len() as u8);
        for tile in terrain.tiles() {
            let wall = rows[tile.y as usize].as_bytes()[tile.x as usize] == b'#';
            let kind = TileKind { ground: "stone".into(), solid: wall, wall, ..TileKind::default() };
            let code = terrain.intern_kind(&kind).unwrap();
            terrain.set(tile, code);
        }
        terrain
    }
}
