//! Fog of war: hides unseen tiles and dims remembered ones.

use protocol::{Replica, Terrain, Tile, Visibility};

use super::camera::TileRect;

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

    /// Fades the tiles that are in or near the view. A tile darkens at half the speed at which it brightens.
    pub fn update(&mut self, elapsed_ms: u32, in_view: &TileRect, replica: &Replica) {
        if !replica.zone().is_dark {
            return;
        }
        let step = (elapsed_ms * 5 / 4).min(255) as u8;
        let near = in_view.grown(MARGIN_TILES).on_map(replica.terrain());
        for y in near.rows {
            let Some(first) = replica.terrain().index(Tile::new(near.columns.start, y)) else { continue };
            let row = replica.visibility().row(near.columns.clone(), y);
            for (brightness, visibility) in self.0.iter_mut().skip(first).zip(row) {
                let wanted = match visibility {
                    Visibility::Hidden => 0,
                    Visibility::Remembered => REMEMBERED_BRIGHTNESS,
                    Visibility::Visible => u8::MAX,
                };
                *brightness = wanted.max(brightness.saturating_sub(step / 2)).min(brightness.saturating_add(step));
            }
        }
    }

    /// Ends the fade of every tile that is in or near the view.
    pub fn settle(&mut self, in_view: &TileRect, replica: &Replica) {
        // One update brightens a tile fully, and darkens it by half.
        for _ in 0..3 {
            self.update(u8::MAX.into(), in_view, replica);
        }
    }

    #[inline]
    pub fn brightness(&self, terrain: &Terrain, tile: Tile) -> u8 {
        terrain.index(tile).and_then(|index| self.0.get(index)).copied().unwrap_or(0)
    }
}
