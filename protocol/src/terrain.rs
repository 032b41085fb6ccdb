//! The tiles of one level.

use serde::{Deserialize, Serialize};

use crate::geometry::Tile;

/// How far a sound carries through walls, in tiles.
const EARSHOT: i32 = 8;

/// A light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Glow {
    /// Red, green and blue at its centre. 128 shows art as it was drawn.
    pub colour: [u8; 3],
    /// Its reach, in tiles.
    pub radius: u8,
    /// Whether it wavers like a flame.
    pub flicker: bool,
}

/// What a tile looks like and what it stops.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TileKind {
    /// The art of the floor or wall.
    pub ground: String,
    /// The art of what stands on it.
    pub prop: Option<String>,
    /// Whether the prop lies under actors.
    pub flat: bool,
    /// Whether it stops steps.
    pub solid: bool,
    /// Whether it stops sight and missiles.
    pub wall: bool,
    /// The light that it gives.
    pub glow: Option<Glow>,
}

/// A grid of tiles. Those outside it, or not yet received, are solid wall with no art.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Terrain {
    width: u8,
    height: u8,
    /// The first kind stands for "unknown".
    legend: Vec<TileKind>,
    cells: Vec<u8>,
}

impl Terrain {
    /// A grid of unknown tiles.
    pub fn new(width: u8, height: u8) -> Self {
        let unknown = TileKind { solid: true, wall: true, ..TileKind::default() };
        Self { width, height, legend: vec![unknown], cells: vec![0; usize::from(width) * usize::from(height)] }
    }

    /// Columns and rows.
    pub fn size(&self) -> (u8, u8) {
        (self.width, self.height)
    }

    /// Every tile, in the order of [`Terrain::index`].
    pub fn tiles(&self) -> impl Iterator<Item = Tile> + use<> {
        let (width, height) = (i32::from(self.width), i32::from(self.height));
        (0..height).flat_map(move |y| (0..width).map(move |x| Tile::new(x, y)))
    }

    /// Where `tile` comes in a row-by-row table of this size, if it is on the map.
    #[inline]
    pub fn index(&self, tile: Tile) -> Option<usize> {
        let inside = (tile.x as u32) < u32::from(self.width) && (tile.y as u32) < u32::from(self.height);
        inside.then(|| tile.y as usize * usize::from(self.width) + tile.x as usize)
    }

    /// Every kind of tile on the map, by code.
    pub fn legend(&self) -> &[TileKind] {
        &self.legend
    }

    /// The code of `kind`, which is added to the legend if it is new. `None` when all 256 codes are taken.
    pub fn define(&mut self, kind: &TileKind) -> Option<u8> {
        let known = self.legend.iter().position(|other| other == kind);
        let code = u8::try_from(known.unwrap_or(self.legend.len())).ok()?;
        if known.is_none() {
            self.legend.push(kind.clone());
        }
        Some(code)
    }

    /// The place of a tile's kind in the legend; 0 for an unknown tile.
    #[inline]
    pub fn code(&self, tile: Tile) -> u8 {
        self.index(tile).map_or(0, |index| self.cells[index])
    }

    /// Sets a tile. A tile off the map or a code outside the legend is ignored.
    pub fn set(&mut self, tile: Tile, code: u8) {
        if let Some(index) = self.index(tile).filter(|_| usize::from(code) < self.legend.len()) {
            self.cells[index] = code;
        }
    }

    /// What a tile is.
    #[inline]
    pub fn kind(&self, tile: Tile) -> &TileKind {
        &self.legend[usize::from(self.code(tile))]
    }

    /// Whether no wall stands between two tiles. The answer is the same both ways.
    pub fn in_sight(&self, from: Tile, to: Tile) -> bool {
        self.clear_line(from, to) || self.clear_line(to, from)
    }

    /// Whether a sound on one tile is heard on the other, whatever stands between.
    pub fn in_earshot(&self, from: Tile, to: Tile) -> bool {
        (to.x - from.x).pow(2) + (to.y - from.y).pow(2) <= EARSHOT.pow(2)
    }

    /// Whether what happens on one tile can be seen or heard from the other.
    pub fn in_sight_or_earshot(&self, from: Tile, to: Tile) -> bool {
        self.in_earshot(from, to) || self.in_sight(from, to)
    }

    fn clear_line(&self, from: Tile, to: Tile) -> bool {
        let (dx, dy) = ((to.x - from.x).abs(), (to.y - from.y).abs());
        let (east, south) = ((to.x - from.x).signum(), (to.y - from.y).signum());
        let (mut tile, mut error) = (from, dx - dy);
        while tile != to {
            if tile != from && self.kind(tile).wall {
                return false;
            }
            let twice = 2 * error;
            if twice > -dy {
                error -= dy;
                tile.x += east;
            }
            if twice < dx {
                error += dx;
                tile.y += south;
            }
        }
        true
    }

    /// A blank map whose legend came over the wire.
    pub(crate) fn with_legend(width: u8, height: u8, kinds: &[TileKind]) -> Self {
        let mut terrain = Self::new(width, height);
        terrain.legend.extend(kinds.iter().take(255).cloned());
        terrain
    }
}

#[cfg(test)]
impl Terrain {
    /// A map from rows in which `#` is wall.
    pub(crate) fn sketch(rows: &[&str]) -> Self {
        let mut terrain = Self::new(rows[0].len() as u8, rows.len() as u8);
        for tile in terrain.tiles() {
            let wall = rows[tile.y as usize].as_bytes()[tile.x as usize] == b'#';
            let kind = TileKind { ground: "stone".into(), solid: wall, wall, ..TileKind::default() };
            let code = terrain.define(&kind).unwrap();
            terrain.set(tile, code);
        }
        terrain
    }
}
