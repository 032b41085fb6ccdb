//! Resizes and slants sprites for the sprite cache.

use kernels::EMISSIVE;

/// A rectangle of pixels, row by row.
pub(super) struct Bitmap {
    pub pixels: Vec<u32>,
    pub width: usize,
    pub height: usize,
}

impl Bitmap {
    pub fn with_capacity(pixels: usize) -> Self {
        Self { pixels: Vec::with_capacity(pixels), width: 0, height: 0 }
    }

    pub fn row(&self, y: usize) -> &[u32] {
        &self.pixels[y * self.width..][..self.width]
    }

    fn reset(&mut self, width: usize, height: usize) {
        self.pixels.clear();
        self.pixels.resize(width * height, 0);
        (self.width, self.height) = (width, height);
    }
}

/// Holds a buffer that is reused from sprite to sprite.
pub(super) struct Resizer {
    result: Bitmap,
}

impl Resizer {
    pub fn with_capacity(pixels: usize) -> Self {
        Self { result: Bitmap::with_capacity(pixels) }
    }

    /// Resizes a bitmap. A new pixel that lies mostly on one old pixel copies it, and one that straddles two mixes
    /// them, so pixel art stays sharp and its lines stay even.
    pub fn resize(&mut self, bitmap: &mut Bitmap, width: usize, height: usize) {
        self.result.reset(width, bitmap.height);
        for x in 0..width {
            let [left, right] = sources(x, bitmap.width, width);
            let rows = self.result.pixels.chunks_exact_mut(width).zip(bitmap.pixels.chunks_exact(bitmap.width));
            if left == right {
                rows.for_each(|(row, source)| row[x] = source[left]);
            } else {
                rows.for_each(|(row, source)| row[x] = mix(source[left], source[right]));
            }
        }
        bitmap.pixels.clear();
        for [upper, lower] in (0..height).map(|y| sources(y, self.result.height, height)) {
            let [upper_row, lower_row] = [upper, lower].map(|y| self.result.row(y));
            if upper == lower {
                bitmap.pixels.extend(upper_row);
            } else {
                bitmap.pixels.extend(upper_row.iter().zip(lower_row).map(|(&upper, &lower)| mix(upper, lower)));
            }
        }
        (bitmap.width, bitmap.height) = (width, height);
    }

    /// Moves each column of a bitmap down by half its distance from the left.
    pub fn slant(&mut self, bitmap: &mut Bitmap) {
        self.result.reset(bitmap.width, bitmap.height + bitmap.width / 2);
        for y in 0..bitmap.height {
            for (x, &pixel) in bitmap.row(y).iter().enumerate() {
                self.result.pixels[(y + x / 2) * bitmap.width + x] = pixel;
            }
        }
        std::mem::swap(bitmap, &mut self.result);
    }
}

/// Returns the two of `from` pixels that lie a quarter and three quarters of the way across the `nth` of `to` pixels.
pub(super) fn sources(nth: usize, from: usize, to: usize) -> [usize; 2] {
    // A point that lies exactly between two pixels takes the one towards the middle.
    [(4 * nth + 1) * from, (4 * nth + 3) * from - 1].map(|position| position / (4 * to))
}

/// Returns the average of two pixels. If one is transparent it returns the other, so that outlines survive.
#[inline]
fn mix(first: u32, second: u32) -> u32 {
    let (first, second) = (if first == 0 { second } else { first }, if second == 0 { first } else { second });
    let colour = (first & second & 0xff_ffff) + ((first ^ second) >> 1 & 0x7f_7f7f);
    colour | first & 0xff00_0000 | second & EMISSIVE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pixel_that_straddles_two_colours_mixes_them() {
        let [red, blue, purple] = [0x01fe_0000, 0x0100_00fe, 0x017f_007f];
        let resized = |pixels: &[u32], width| {
            let mut bitmap = Bitmap { pixels: pixels.into(), width: pixels.len(), height: 1 };
            Resizer::with_capacity(0).resize(&mut bitmap, width, 1);
            bitmap.pixels
        };
        assert_eq!(resized(&[red, blue], 3), [red, purple, blue]);
        assert_eq!(resized(&[red, blue], 4), [red, red, blue, blue]);
        assert_eq!(resized(&[red, red, blue, red], 5), [red, red, purple, blue, red]);
        assert_eq!(resized(&[0, red, 0, 0], 2), [red, 0]);
    }
}
