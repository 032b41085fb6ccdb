//! Hides what has not been seen, and dims what is only remembered.

use protocol::{Replica, Sight, Terrain, Tile};

use crate::scene::{TILE_PIXELS, VIEW_TILES, World};

const REMEMBERED: u8 = 120;
/// How many tiles outside the view are kept up to date, so that they are right when they come into it.
const MARGIN: i32 = 3;

/// The clarity of each tile, on its way to what the chart says.
#[derive(Default)]
pub(super) struct Fog(Vec<u8>);

impl Fog {
    pub fn new(terrain: &Terrain) -> Self {
        Self(terrain.tiles().map(|_| 0).collect())
    }

    pub fn update(&mut self, elapsed_ms: u32, corner: (i32, i32), replica: &Replica) {
        if !replica.zone().dark {
            return;
        }
        let first = Tile::new(corner.0.div_euclid(TILE_PIXELS), corner.1.div_euclid(TILE_PIXELS));
        let step = (elapsed_ms * 5 / 4).min(255) as u8;
        for y in -MARGIN..VIEW_TILES.1 as i32 + MARGIN {
            for tile in (-MARGIN..VIEW_TILES.0 as i32 + MARGIN).map(|x| first.offset(x, y)) {
                let Some(clarity) = replica.terrain().index(tile).and_then(|index| self.0.get_mut(index)) else {
                    continue;
                };
                let wanted = match replica.chart().sight(tile) {
                    Sight::Hidden => 0,
                    Sight::Remembered => REMEMBERED,
                    Sight::Visible => u8::MAX,
                };
                *clarity = wanted.max(clarity.saturating_sub(step / 2)).min(clarity.saturating_add(step));
            }
        }
    }

    /// A corner is as dark as the darkest tile that touches it, so the unseen has a soft edge and shows nothing.
    pub fn draw(&self, world: &mut World, replica: &Replica) {
        if !replica.zone().dark {
            return world.clarity.as_flattened_mut().fill(u8::MAX);
        }
        let (left, top) = world.first_tile();
        let of =
            |x, y| replica.terrain().index(Tile::new(x, y)).and_then(|index| self.0.get(index)).map_or(0, |&it| it);
        for (y, corners) in (top..).zip(&mut world.clarity) {
            let mut west = of(left - 1, y - 1).min(of(left - 1, y));
            for (x, corner) in (left..).zip(corners) {
                let east = of(x, y - 1).min(of(x, y));
                *corner = std::mem::replace(&mut west, east).min(east);
            }
        }
    }
}
