//! Fog of war: hides unseen tiles and dims remembered ones.

use protocol::{Replica, Terrain, Tile, Visibility};

use crate::gfx::draw_list::{TILE_PIXELS, VIEW_TILES, WorldDrawList};

const REMEMBERED_BRIGHTNESS: u8 = 120;
/// How far outside the view the fog is updated, so that tiles are correct when they scroll in.
const MARGIN_TILES: i32 = 3;

/// Each tile's brightness, from 0 to 255, which fades towards its state in the visibility map.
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
        for y in -MARGIN_TILES..VIEW_TILES.1 as i32 + MARGIN_TILES {
            for tile in (-MARGIN_TILES..VIEW_TILES.0 as i32 + MARGIN_TILES).map(|x| first.offset(x, y)) {
                let Some(brightness) = replica.terrain().index(tile).and_then(|index| self.0.get_mut(index)) else {
                    continue;
                };
                let wanted = match replica.visibility().get(tile) {
                    Visibility::Hidden => 0,
                    Visibility::Remembered => REMEMBERED_BRIGHTNESS,
                    Visibility::Visible => u8::MAX,
                };
                *brightness = wanted.max(brightness.saturating_sub(step / 2)).min(brightness.saturating_add(step));
            }
        }
    }

    /// Writes the fog at each tile corner. A corner is as dark as the darkest tile touching it, so the fog has a soft
    /// edge and reveals nothing of unseen tiles.
    pub fn draw(&self, world: &mut WorldDrawList, replica: &Replica) {
        if !replica.zone().dark {
            return world.fog.as_flattened_mut().fill(u8::MAX);
        }
        let (left, top) = world.first_tile();
        let brightness_at =
            |x, y| replica.terrain().index(Tile::new(x, y)).and_then(|index| self.0.get(index)).map_or(0, |&it| it);
        for (y, corners) in (top..).zip(&mut world.fog) {
            let mut west = brightness_at(left - 1, y - 1).min(brightness_at(left - 1, y));
            for (x, corner) in (left..).zip(corners) {
                let east = brightness_at(x, y - 1).min(brightness_at(x, y));
                *corner = std::mem::replace(&mut west, east).min(east);
            }
        }
    }
}
