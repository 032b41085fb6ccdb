//! `Scaler`: enlarges the canvas to fill a display of any size.

use kernels::{Taps, WIDTH};

use super::canvas::Canvas;
use super::resize::sources;
use crate::gfx::draw_list::VIEW;

/// A whole multiple of the canvas is used if it is at least this percentage of the largest picture that fits.
const MIN_WHOLE_MULTIPLE_PERCENT: usize = 94;
/// The picture fills the display if that changes its shape by at most this percentage.
const MAX_DISTORTION_PERCENT: usize = 4;

/// Scales frames to one picture size. At a size that is not a whole multiple, a pixel of the picture that straddles two
/// of the canvas mixes them, and every other pixel copies one, so the picture stays sharp and its lines stay even.
pub struct Scaler {
    size: (usize, usize),
    /// Whether the picture is turned by 180 degrees.
    is_rotated: bool,
    taps: Vec<Taps>,
    /// The two rows of the canvas that each line of the picture mixes.
    rows: Vec<[usize; 2]>,
    /// The scaled rows of the canvas that were read last, even and odd, and then a mix of the two. Each is padded to
    /// whole blocks.
    lines: [Vec<u32>; 3],
}

/// Creates the scaler for the handheld's 640×480, upright.
impl Default for Scaler {
    fn default() -> Self {
        Self::new((2 * WIDTH, 2 * VIEW.1 as usize), false)
    }
}

impl Scaler {
    /// Creates the scaler for a display that is at least as large as the canvas.
    pub fn new(display: (usize, usize), is_rotated: bool) -> Self {
        let size = picture_size(display);
        let padded = size.0.next_multiple_of(kernels::BLOCK);
        let columns = |x: usize| {
            let x = x.min(size.0 - 1);
            sources(if is_rotated { size.0 - 1 - x } else { x }, WIDTH, size.0)
        };
        let taps = (0..padded).step_by(4).map(|x| Taps::new([x, x + 1, x + 2, x + 3].map(columns))).collect();
        let row = |y: usize| sources(if is_rotated { size.1 - 1 - y } else { y }, VIEW.1 as usize, size.1);
        Self {
            size,
            is_rotated,
            taps,
            rows: (0..size.1).map(row).collect(),
            lines: std::array::from_fn(|_| vec![0; padded]),
        }
    }

    /// Returns the picture's width and height.
    pub fn size(&self) -> (usize, usize) {
        self.size
    }

    /// Calls `visit` with every line of the picture from the top, as `0xffRRGGBB` pixels.
    pub(super) fn for_each_line(&mut self, canvas: &Canvas, mut visit: impl FnMut(&[u32])) {
        let (width, height) = self.size;
        let mut scaled = [None; 2];
        for y in 0..height {
            let rows = self.rows[y];
            for row in rows {
                if scaled[row % 2].replace(row) != Some(row) {
                    self.scale_row(canvas, row);
                }
            }
            let [even, odd, mixed] = &mut self.lines;
            if rows[0] == rows[1] {
                visit(&[even, odd][rows[0] % 2][..width]);
            } else {
                kernels::copy_line(mixed, even);
                kernels::average(mixed.as_chunks_mut().0, odd.as_chunks().0);
                visit(&mixed[..width]);
            }
        }
    }

    fn scale_row(&mut self, canvas: &Canvas, y: usize) {
        let (line, row) = (&mut self.lines[y % 2], canvas.row(y as i32));
        match line.as_mut_array().filter(|_| self.size.0 == 2 * WIDTH) {
            Some(line) if self.is_rotated => kernels::double_backwards(line, row),
            Some(line) => kernels::double(line, row),
            None => kernels::stretch(line.as_chunks_mut().0, row, &self.taps),
        }
    }
}

/// Returns the size of the picture on a display.
fn picture_size((width, height): (usize, usize)) -> (usize, usize) {
    let canvas = (VIEW.0 as usize, VIEW.1 as usize);
    let fitted = (width.min(height * canvas.0 / canvas.1), height.min(width * canvas.1 / canvas.0));
    let multiple = (width / canvas.0).min(height / canvas.1);
    let is_close = |fitted: usize, whole: usize| 100 * whole <= (100 + MAX_DISTORTION_PERCENT) * fitted;
    if 100 * multiple * canvas.0 >= MIN_WHOLE_MULTIPLE_PERCENT * fitted.0 {
        (multiple * canvas.0, multiple * canvas.1)
    } else if is_close(fitted.0, width) && is_close(fitted.1, height) {
        (width, height)
    } else {
        fitted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_is_a_whole_multiple_where_that_fits_well_and_otherwise_fills_the_display() {
        for (display, picture) in [
            ((320, 240), (320, 240)),
            ((640, 480), (640, 480)),
            ((752, 560), (752, 560)),
            ((800, 480), (640, 480)),
            ((720, 720), (720, 540)),
            ((1024, 768), (1024, 768)),
            ((1280, 720), (960, 720)),
            ((1280, 1000), (1280, 960)),
            ((1920, 1080), (1440, 1080)),
            ((481, 321), (428, 321)),
        ] {
            assert_eq!(Scaler::new(display, false).size(), picture);
        }
    }

    fn picture(canvas: &Canvas, display: (usize, usize), is_rotated: bool) -> Vec<u32> {
        let mut pixels = Vec::new();
        Scaler::new(display, is_rotated).for_each_line(canvas, |line| pixels.extend(line));
        pixels
    }

    #[test]
    fn every_pixel_of_the_canvas_shows_unmixed_and_equally_large_at_752_by_560() {
        for step in 0..80 {
            let (x, y) = (4 * step + step % 4, 3 * step + step % 3);
            let mut canvas = Canvas::default();
            canvas.fill(x..x + 1, y..y + 1, 0x80);
            let mut pixels = picture(&canvas, (752, 560), false);
            let levels = pixels.iter().map(|pixel| pixel & 0xff);
            assert!(levels.clone().filter(|&level| level == 0x80).count() >= 1, "at {x}, {y}");
            // A pixel covers 2.35 by 2.33 of the display's, to the nearest half.
            assert!((4 * 0x80..=25 * 0x80 / 4).contains(&levels.sum::<u32>()), "at {x}, {y}");
            pixels.reverse();
            assert!(pixels == picture(&canvas, (752, 560), true));
        }
    }
}
