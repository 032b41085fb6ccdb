//! Adds point lights to the draw list, with culling and flicker.

use protocol::Glow;

use crate::gfx::draw_list::{Light, TILE_PIXELS, VIEW, WorldDrawList};

/// A cheap, uniform hash, for choices that must look random but stay the same from frame to frame.
pub(super) fn hash_pair(a: i32, b: i32) -> u32 {
    let mixed = (a as u32).wrapping_mul(0x9e37_79b1) ^ (b as u32).wrapping_mul(0x85eb_ca77);
    (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 12
}

/// Adds a light if it reaches the view. Lights with different `seed`s flicker independently.
pub(super) fn add_light(world: &mut WorldDrawList, (x, y): (i32, i32), glow: Glow, seed: u32, now_ms: u32) {
    const FLICKER_MS: u32 = 120;
    let radius = i32::from(glow.radius) * TILE_PIXELS;
    let outside = |at: i32, view: i32| (-at).max(at - view).max(0);
    let (dx, dy) = (outside(x - world.camera.0, VIEW.0), outside(y - world.camera.1, VIEW.1));
    // The outer eighth of a light is too faint to see.
    if dx * dx + dy * dy >= radius * radius * 3 / 4 {
        return;
    }
    let (step, step_ms) = (now_ms / FLICKER_MS, now_ms % FLICKER_MS);
    let dip = |step: u32| if glow.flicker { hash_pair(seed as i32, step as i32) % 44 } else { 0 };
    let level = 256 - (dip(step) * (FLICKER_MS - step_ms) + dip(step + 1) * step_ms) / FLICKER_MS;
    let colour = glow.colour.map(|channel| ((u32::from(channel) * level) >> 8) as u8);
    world.lights.push(Light { x, y, radius, colour });
}
