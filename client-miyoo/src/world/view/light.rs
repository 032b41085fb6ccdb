//! `PointLight`: a light in the world, and its flicker.

use protocol::{Glow, Point, TILE, Tile};

use crate::world::noise::hash_pair;

/// The time between two random levels of a flickering light.
const FLICKER_MS: u32 = 120;
/// The bound on how far a flickering light dims, out of 256.
const FLICKER_DEPTH: u32 = 44;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointLight {
    /// The point of the ground that is lit most.
    pub position: Point,
    pub(super) glow: Glow,
    /// Lights with different seeds flicker independently.
    pub(super) seed: u32,
}

impl PointLight {
    /// Returns the light of a prop that stands on `tile`.
    pub fn on_tile(tile: Tile, glow: Glow) -> Self {
        Self { position: tile.centre(), glow, seed: hash_pair(tile.y, tile.x) }
    }

    pub fn radius(&self) -> i32 {
        i32::from(self.glow.radius) * TILE
    }

    /// Returns the RGB colour at the light's centre at `now_ms`. A channel of 128 leaves art at its original
    /// brightness.
    pub fn colour(&self, now_ms: u32) -> [u8; 3] {
        if !self.glow.flicker {
            return self.glow.colour;
        }
        let step = now_ms / FLICKER_MS;
        let step_ms = now_ms % FLICKER_MS;
        let dip = |step: u32| hash_pair(self.seed as i32, step as i32) % FLICKER_DEPTH;
        let level = 256 - (dip(step) * (FLICKER_MS - step_ms) + dip(step + 1) * step_ms) / FLICKER_MS;
        self.glow.colour.map(|channel| ((u32::from(channel) * level) >> 8) as u8)
    }
}
