//! The two passes over the whole world, in plain Rust. The handheld's build has `neon.rs` in this file's place.

use crate::art::GLOWING;
use crate::scene::VIEW;

const WIDTH: usize = VIEW.0 as usize;

/// Scales each pixel that does not glow by its blue, green and red light, where 128 leaves it as it is.
pub(super) fn illuminate(target: &mut [u32; WIDTH], light: [&[u8; WIDTH]; 3]) {
    for (x, pixel) in target.iter_mut().enumerate().filter(|(_, pixel)| **pixel & GLOWING == 0) {
        let lit = |channel: usize| (((*pixel >> (8 * channel) & 0xff) * u32::from(light[channel][x])) >> 7).min(255);
        *pixel = (*pixel & 0xff00_0000) | lit(2) << 16 | lit(1) << 8 | lit(0);
    }
}

/// Writes each pixel of `source` twice in each row.
pub(super) fn double([upper, lower]: &mut [[u32; 2 * WIDTH]; 2], source: &[u32; WIDTH]) {
    for (pair, &pixel) in upper.as_chunks_mut::<2>().0.iter_mut().zip(source) {
        *pair = [pixel; 2];
    }
    *lower = *upper;
}
