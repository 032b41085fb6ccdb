//! A snapshot's tiles: the codes of those that have come into range, and then a list of any others that have changed.

use std::ops::Range;

use crate::net::bits::{BitReader, BitWriter};
use crate::net::codec::Malformed;
use crate::world::geometry::{TILE, Tile};
use crate::world::view::SIGHT_RANGE;

const RANGE_TILES: i32 = SIGHT_RANGE / TILE;
/// The Exp-Golomb order of a tile's code.
const CODE_ORDER: u32 = 3;

pub(crate) fn is_in_range(viewpoint: Tile, tile: Tile) -> bool {
    columns_in_range(viewpoint, tile.y).contains(&tile.x)
}

/// Returns the tiles that are in range of `viewpoint`, and were not in range of `previous`. Both ends know which these
/// are, so a snapshot holds only their codes.
pub(crate) fn newly_in_range(viewpoint: Tile, previous: Option<Tile>) -> impl Iterator<Item = Tile> {
    (viewpoint.y - RANGE_TILES..=viewpoint.y + RANGE_TILES).flat_map(move |y| {
        let columns = columns_in_range(viewpoint, y);
        let before = previous.map_or(0..0, |previous| columns_in_range(previous, y));
        let west = columns.start..columns.end.min(before.start);
        let east = columns.start.max(before.end)..columns.end;
        west.chain(east).map(move |x| Tile::new(x, y))
    })
}

fn columns_in_range(viewpoint: Tile, y: i32) -> Range<i32> {
    const HALF_WIDTHS: [i32; RANGE_TILES as usize + 1] = {
        let (mut widths, mut dy) = ([0; _], 0);
        while dy <= RANGE_TILES {
            widths[dy as usize] = (RANGE_TILES.pow(2) - dy.pow(2)).isqrt();
            dy += 1;
        }
        widths
    };
    HALF_WIDTHS.get(y.abs_diff(viewpoint.y) as usize).map_or(0..0, |half| viewpoint.x - half..viewpoint.x + half + 1)
}

/// Writes and reads tile codes. A map is mostly runs of rock and of floor, so the last two codes have short forms.
#[derive(Default)]
pub(crate) struct TileCodes {
    last: u8,
    second_last: u8,
}

impl TileCodes {
    pub fn write(&mut self, code: u8, bits: &mut BitWriter) {
        if bits.write_bit(code != self.last) {
            if bits.write_bit(code != self.second_last) {
                bits.write_number(code.into(), CODE_ORDER);
            }
            self.second_last = std::mem::replace(&mut self.last, code);
        }
    }

    pub fn read(&mut self, bits: &mut BitReader) -> Result<u8, Malformed> {
        if bits.read_bit()? {
            let code = if bits.read_bit()? { bits.read_number(CODE_ORDER)? as u8 } else { self.second_last };
            self.second_last = std::mem::replace(&mut self.last, code);
        }
        Ok(self.last)
    }

    /// Writes a count, and for each tile its index's gap from the previous one and its code. `changes` is in order of
    /// index.
    pub fn write_changes(&mut self, changes: &[(u32, u8)], bits: &mut BitWriter) {
        bits.write_number(changes.len() as u32, 0);
        let mut next_index = 0;
        for &(index, code) in changes {
            bits.write_number(index - next_index, 0);
            self.write(code, bits);
            next_index = index + 1;
        }
    }

    /// Calls `apply` with the index and code of each changed tile.
    pub fn read_changes(&mut self, bits: &mut BitReader, mut apply: impl FnMut(u32, u8)) -> Result<(), Malformed> {
        let mut next_index = 0_u32;
        for _ in 0..bits.read_number(0)? {
            let index = next_index.saturating_add(bits.read_number(0)?);
            apply(index, self.read(bits)?);
            next_index = index.saturating_add(1);
        }
        Ok(())
    }
}
