//! A canvas and its pixel operations: blit, fill, tint and darken.

use std::ops::Range;

use kernels::{BLOCK, Block, EMISSIVE, RUN, Texture, WIDTH};

use super::sprite_cache::CachedSprite;
use crate::gfx::draw_list::{Colour, VIEW};

const _: () = assert!(WIDTH == VIEW.0 as usize);

pub(super) struct Canvas {
    pixels: Box<[u32]>,
    width: i32,
    height: i32,
}

/// Creates the screen's canvas, which has half its resolution.
impl Default for Canvas {
    fn default() -> Self {
        Self::new(VIEW)
    }
}

impl Canvas {
    /// Creates a canvas. The operating system provides its memory only when it is first written to.
    pub fn new((width, height): (i32, i32)) -> Self {
        Self { pixels: vec![0; (width as usize + 2 * BLOCK) * height as usize + BLOCK].into(), width, height }
    }

    /// Changes the size, to no more than the canvas was created with. The pixels must then be drawn again.
    pub fn resize(&mut self, size: (i32, i32)) {
        (self.width, self.height) = size;
    }

    pub fn width(&self) -> i32 {
        self.width
    }

    pub fn height(&self) -> i32 {
        self.height
    }

    /// Returns the distance from one row to the next, in pixels.
    #[inline]
    pub fn pitch(&self) -> usize {
        self.width as usize + 2 * BLOCK
    }

    /// Clips `rows` to the canvas.
    #[inline]
    pub fn clip(&self, rows: Range<i32>) -> Range<i32> {
        rows.start.max(0)..rows.end.min(self.height)
    }

    pub fn clear(&mut self) {
        for y in 0..self.height {
            kernels::clear(self.runs_mut(y));
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.pixels.copy_from_slice(&other.pixels);
    }

    /// Returns the pixels from (`x`, `y`) to the end of the canvas. `x` may be up to one block outside the canvas.
    #[inline]
    pub fn pixels_from(&mut self, x: i32, y: i32) -> &mut [u32] {
        let index = self.index(x, y);
        &mut self.pixels[index..]
    }

    /// Returns a row of the screen's canvas.
    pub fn row(&self, y: i32) -> &[u32; WIDTH] {
        self.pixels[self.index(0, y)..].first_chunk().expect("the row is on the canvas")
    }

    /// Returns a row of the screen's canvas.
    pub fn row_mut(&mut self, y: i32) -> &mut [u32; WIDTH] {
        self.pixels_from(0, y).first_chunk_mut().expect("the row is on the canvas")
    }

    #[inline]
    pub fn runs_mut(&mut self, y: i32) -> &mut [[u32; RUN]] {
        let width = self.width as usize;
        self.pixels_from(0, y)[..width].as_chunks_mut().0
    }

    /// Returns a rectangle of the canvas to sample from, or `None` unless all of it is on the canvas.
    pub fn texture(&self, (x, y): (i32, i32), (width, height): (i32, i32)) -> Option<Texture<'_>> {
        (x >= 0 && y >= 0 && x + width <= self.width && y + height <= self.height).then(|| Texture {
            pixels: &self.pixels[self.index(x, y)..],
            pitch: self.pitch() as u16,
            last: [width as u16 - 1, height as u16 - 1],
        })
    }

    /// Draws a sprite with its top left corner at `x` and `y`.
    #[inline(never)]
    pub fn blit(&mut self, sprite: CachedSprite, x: i32, y: i32) {
        self.for_each_strip(sprite, x, y, |canvas, pitch, blocks, is_opaque| {
            if is_opaque { kernels::copy(canvas, pitch, blocks) } else { kernels::overlay(canvas, pitch, blocks) }
        });
    }

    /// Draws a sprite under a light for each column of a strip. A light is `0x80RRGGBB`.
    #[inline(never)]
    pub fn blit_lit(&mut self, sprite: CachedSprite, x: i32, y: i32, lights: &Block) {
        self.for_each_strip(sprite, x, y, |canvas, pitch, blocks, _| {
            kernels::overlay_lit(canvas, pitch, blocks, lights);
        });
    }

    /// Draws a sprite's silhouette in one colour, which is unaffected by lighting.
    #[inline(never)]
    pub fn blit_silhouette(&mut self, sprite: CachedSprite, x: i32, y: i32, colour: Colour) {
        self.for_each_strip(sprite, x, y, |canvas, pitch, blocks, _| {
            kernels::silhouette(canvas, pitch, blocks, colour | EMISSIVE);
        });
    }

    /// Fills a rectangle with a colour that is unaffected by lighting.
    #[inline]
    pub fn fill(&mut self, columns: Range<i32>, rows: Range<i32>, colour: Colour) {
        let pixel = colour | EMISSIVE;
        let (left, right) = (columns.start.max(0), columns.end.min(self.width));
        let (pitch, rows) = (self.pitch(), self.clip(rows));
        if left >= right || rows.is_empty() {
            return;
        }
        let (width, count) = ((right - left) as usize, rows.len());
        let pixels = self.pixels_from(left, rows.start);
        if let Some(last_block) = width.checked_sub(BLOCK) {
            // The last column of blocks may overlap the one before.
            for left in (0..width).step_by(BLOCK) {
                kernels::fill(&mut pixels[left.min(last_block)..], pitch, count, pixel);
            }
        } else {
            // Most fills are narrow, and a loop along the row would cost more than their pixels do.
            for column in 0..width {
                for row in 0..count {
                    pixels[row * pitch + column] = pixel;
                }
            }
        }
    }

    /// Fills a square of one or two pixels, which is unaffected by lighting. It is left out unless it is all on the
    /// canvas.
    #[inline]
    pub fn plot(&mut self, x: i32, y: i32, is_large: bool, colour: Colour) {
        if (0..self.width - 1).contains(&x) && (0..self.height - 1).contains(&y) {
            let (first, pitch) = (self.index(x, y), self.pitch());
            let pixels = &mut self.pixels[first..first + pitch + 2];
            pixels[0] = colour | EMISSIVE;
            if is_large {
                [pixels[1], pixels[pitch], pixels[pitch + 1]] = [colour | EMISSIVE; 3];
            }
        }
    }

    /// Blends a rectangle three quarters of the way to `colour`.
    pub fn tint(&mut self, columns: Range<i32>, rows: Range<i32>, colour: Colour) {
        self.recolour(columns, rows, |pixels, pitch, rows, width| kernels::tint(pixels, pitch, rows, width, colour));
    }

    /// Darkens a rectangle to five eighths of its brightness.
    #[inline]
    pub fn darken(&mut self, columns: Range<i32>, rows: Range<i32>) {
        self.recolour(columns, rows, kernels::darken);
    }

    /// Calls `kernel` with the part of a rectangle that is on the canvas: its pixels, their pitch, its height and its
    /// width.
    #[inline(always)]
    fn recolour(&mut self, columns: Range<i32>, rows: Range<i32>, kernel: impl Fn(&mut [u32], usize, usize, usize)) {
        let (left, right) = (columns.start.max(0), columns.end.min(self.width));
        let (pitch, rows) = (self.pitch(), self.clip(rows));
        if left < right && !rows.is_empty() {
            kernel(self.pixels_from(left, rows.start), pitch, rows.len(), (right - left) as usize);
        }
    }

    /// Scales every channel of every pixel by `level` out of 256.
    pub fn dim(&mut self, level: u8) {
        for channel in bytemuck::cast_slice_mut::<u32, u8>(&mut self.pixels) {
            *channel = ((u16::from(*channel) * u16::from(level)) >> 8) as u8;
        }
    }

    #[inline]
    fn index(&self, x: i32, y: i32) -> usize {
        (y * self.pitch() as i32 + BLOCK as i32 + x) as usize
    }

    /// Calls `paint` for each of the sprite's vertical strips that is on the canvas, with the canvas pixels from the
    /// strip's top onwards, their pitch, the strip's visible blocks and whether it is opaque.
    #[inline(always)]
    fn for_each_strip(
        &mut self,
        sprite: CachedSprite,
        x: i32,
        y: i32,
        paint: impl Fn(&mut [u32], usize, &[Block], bool),
    ) {
        let (pitch, (width, height)) = (self.pitch(), sprite.size);
        if x >= 0 && y >= 0 && x + width <= self.width && y + height <= self.height {
            // Most sprites need no clipping, which costs as much as drawing a small one.
            let pixels = self.pixels_from(x, y);
            for strip in sprite.strips {
                let pixels = &mut pixels[strip.top as usize * pitch + strip.left as usize..];
                paint(pixels, pitch, &sprite.blocks[strip.first_block..][..strip.rows as usize], strip.is_opaque);
            }
            return;
        }
        for strip in sprite.strips {
            let (x, top) = (x + strip.left, y + strip.top);
            let rows = self.clip(top..top + strip.rows);
            if (1 - BLOCK as i32..self.width).contains(&x) && !rows.is_empty() {
                let blocks = &sprite.blocks[strip.first_block + (rows.start - top) as usize..][..rows.len()];
                paint(self.pixels_from(x, rows.start), pitch, blocks, strip.is_opaque);
            }
        }
    }
}
