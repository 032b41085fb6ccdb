//! The inner loops. Each is written so that the compiler turns it into NEON.

use std::ops::Range;

use crate::art::GLOWING;
use crate::scene::Colour;

/// A block of pixels: the world, or some rows of the screen.
pub(super) struct Canvas<'a> {
    pub pixels: &'a mut [u32],
    pub width: i32,
    pub rows: Range<i32>,
}

impl Canvas<'_> {
    /// The part of `rows` that is on the canvas.
    pub fn clip(&self, rows: Range<i32>) -> Range<i32> {
        rows.start.max(self.rows.start)..rows.end.min(self.rows.end)
    }

    /// The part of `columns` in row `y` that is on the canvas. The row must be.
    #[inline]
    pub fn span(&mut self, y: i32, columns: Range<i32>) -> &mut [u32] {
        let start = columns.start.clamp(0, self.width);
        let (row, end) = ((y - self.rows.start) * self.width, columns.end.clamp(start, self.width));
        &mut self.pixels[(row + start) as usize..(row + end) as usize]
    }
}

#[inline]
pub(super) fn overlay<'a>(target: &mut [u32], source: impl Iterator<Item = &'a u32>) {
    for (target, &source) in target.iter_mut().zip(source) {
        // A mask, because a choice becomes a conditional load, which NEON does not have.
        *target = source | (*target & u32::from(source == 0).wrapping_neg());
    }
}

#[inline]
pub(super) fn silhouette<'a>(target: &mut [u32], source: impl Iterator<Item = &'a u32>, colour: Colour) {
    for (target, &source) in target.iter_mut().zip(source) {
        *target = if source == 0 { *target } else { colour | GLOWING };
    }
}

/// Down to five eighths. What glowed still does.
pub(super) fn darken(target: &mut [u32]) {
    for pixel in target {
        *pixel = (*pixel & GLOWING) | ((*pixel >> 1 & 0x7f7f7f) + (*pixel >> 3 & 0x1f1f1f));
    }
}

/// Mixes in `quarters` of `colour`, and makes the result glow.
#[inline]
pub(super) fn tint(target: &mut [u32], colour: Colour, quarters: u32) {
    let dye = (colour >> 2 & 0x3f3f3f) * quarters + GLOWING;
    target.iter_mut().for_each(|pixel| *pixel = (*pixel >> 2 & 0x3f3f3f) * (4 - quarters) + dye);
}

/// Scales every channel by `level` out of 256.
pub(super) fn dim(target: &mut [u32], level: u8) {
    for channel in bytemuck::cast_slice_mut::<u32, u8>(target) {
        *channel = ((u16::from(*channel) * u16::from(level)) >> 8) as u8;
    }
}
