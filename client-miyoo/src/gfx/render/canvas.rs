//! The half-resolution canvas and its pixel operations: blit, fill, tint and darken.

use std::ops::Range;

use kernels::{BLOCK, EMISSIVE, NOT_FLOOR, PITCH, WIDTH};

use super::sprite_cache::CachedSprite;
use crate::gfx::draw_list::{Colour, VIEW};

const _: () = assert!(WIDTH == VIEW.0 as usize);

pub(super) struct Canvas(Box<[u32]>);

impl Default for Canvas {
    fn default() -> Self {
        Self(vec![0; PITCH * VIEW.1 as usize].into())
    }
}

/// Clips `rows` to the canvas.
pub(super) fn clip(rows: Range<i32>) -> Range<i32> {
    rows.start.max(0)..rows.end.min(VIEW.1)
}

/// Returns a pixel's index in the buffer. `x` may be up to one block outside the canvas.
fn index(x: i32, y: i32) -> usize {
    (y * PITCH as i32 + BLOCK as i32 + x) as usize
}

impl Canvas {
    pub fn clear(&mut self) {
        for y in 0..VIEW.1 {
            kernels::clear(self.row_mut(y));
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.0.copy_from_slice(&other.0);
    }

    /// Returns the pixels from the start of row `y` to the end of the canvas.
    #[inline]
    pub fn pixels_from_row(&mut self, y: i32) -> &mut [u32] {
        &mut self.0[index(0, y)..]
    }

    pub fn row(&self, y: i32) -> &[u32; WIDTH] {
        self.0[index(0, y)..].first_chunk().expect("the row is on the canvas")
    }

    pub fn row_mut(&mut self, y: i32) -> &mut [u32; WIDTH] {
        self.0[index(0, y)..].first_chunk_mut().expect("the row is on the canvas")
    }

    /// Draws a sprite with its top left corner at `x` and `y`.
    #[inline]
    pub fn blit(&mut self, sprite: CachedSprite, x: i32, y: i32) {
        self.for_each_strip(sprite, x, y, |canvas, blocks, is_opaque| {
            if is_opaque { kernels::copy(canvas, blocks) } else { kernels::overlay(canvas, blocks) }
        });
    }

    /// Draws a sprite's silhouette in one colour, which is unaffected by lighting.
    #[inline]
    pub fn blit_silhouette(&mut self, sprite: CachedSprite, x: i32, y: i32, colour: Colour) {
        self.for_each_strip(sprite, x, y, |canvas, blocks, _| kernels::silhouette(canvas, blocks, colour | EMISSIVE));
    }

    /// Fills a rectangle with a colour that is unaffected by lighting.
    #[inline]
    pub fn fill(&mut self, columns: Range<i32>, rows: Range<i32>, colour: Colour) {
        let pixel = colour | EMISSIVE;
        // Most fills are particles, for which a loop would cost more than the pixels do.
        match columns.end.min(VIEW.0) - columns.start.max(0) {
            1 => self.for_each_span(columns, rows, |span, _| span[0] = pixel),
            2 => self.for_each_span(columns, rows, |span, _| span[..2].fill(pixel)),
            _ => self.for_each_span(columns, rows, |span, count| span[..count].fill(pixel)),
        }
    }

    /// Blends `colour` into a rectangle at an opacity of `quarters` / 4. The result is unaffected by lighting.
    #[inline]
    pub fn tint(&mut self, columns: Range<i32>, rows: Range<i32>, colour: Colour, quarters: u8) {
        let [starts, ends] = [columns.start, columns.end].map(|x| [x.clamp(0, VIEW.0) as u16; VIEW.1 as usize]);
        let rows = clip(rows);
        if !rows.is_empty() {
            kernels::tint(self.pixels_from_row(rows.start), &starts[..rows.len()], &ends, colour, quarters, 0);
        }
    }

    /// Darkens a rectangle to five eighths of its brightness, keeping each pixel's `EMISSIVE` and `NOT_FLOOR` flags.
    #[inline]
    pub fn darken(&mut self, columns: Range<i32>, rows: Range<i32>) {
        self.for_each_span(columns, rows, |span, count| {
            for pixel in &mut span[..count] {
                *pixel = (*pixel & (EMISSIVE | NOT_FLOOR)) | ((*pixel >> 1 & 0x7f7f7f) + (*pixel >> 3 & 0x1f1f1f));
            }
        });
    }

    /// Scales every channel of every pixel by `level` out of 256.
    pub fn dim(&mut self, level: u8) {
        for channel in bytemuck::cast_slice_mut::<u32, u8>(&mut self.0) {
            *channel = ((u16::from(*channel) * u16::from(level)) >> 8) as u8;
        }
    }

    /// Clips a rectangle to the canvas, and calls `paint` for each of its rows. `paint` gets the canvas pixels from the
    /// rectangle's left side onwards, and the rectangle's width.
    #[inline(always)]
    fn for_each_span(&mut self, columns: Range<i32>, rows: Range<i32>, mut paint: impl FnMut(&mut [u32], usize)) {
        let (left, right) = (columns.start.max(0), columns.end.min(VIEW.0));
        if left < right {
            for y in clip(rows) {
                paint(&mut self.0[index(left, y)..], (right - left) as usize);
            }
        }
    }

    /// Calls `paint` for each of the sprite's vertical strips that is on the canvas, with the canvas pixels from the
    /// strip's top onwards, its visible blocks and whether it is opaque.
    #[inline(always)]
    fn for_each_strip(
        &mut self,
        sprite: CachedSprite,
        x: i32,
        y: i32,
        paint: impl Fn(&mut [u32], &[kernels::Block], bool),
    ) {
        for strip in sprite.strips {
            let (x, top) = (x + strip.left, y + strip.top);
            let rows = clip(top..top + strip.rows);
            if (1 - BLOCK as i32..VIEW.0).contains(&x) && !rows.is_empty() {
                let blocks = &sprite.blocks[strip.first_block + (rows.start - top) as usize..][..rows.len()];
                paint(&mut self.0[index(x, rows.start)..], blocks, strip.is_opaque);
            }
        }
    }
}
