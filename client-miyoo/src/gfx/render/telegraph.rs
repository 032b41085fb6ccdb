//! Rasterises telegraphs: the red floor marks where an attack will land. Every shape is convex, so each row is one
//! span.

use std::ops::Range;

use kernels::{EMISSIVE, Edge, LANES, NOT_FLOOR, Outline, SUBPIXELS};
use protocol::{Angle, PIXEL, Shape};

use super::canvas::Canvas;
use crate::gfx::draw_list::{Colour, MAX_GROUND_SIDE, Scale};

const EDGE_COLOUR: Colour = 0xff6a4a;
const FILL_COLOUR: Colour = 0xd82828;

/// The number of rows that `compute_columns` handles at a time: as many as fit in one SIMD register.
const BATCH_ROWS: usize = 8;
/// The size of a per-row buffer: the canvas's rows, plus one batch for the extra rows above and below a shape.
const MAX_ROWS: usize = (MAX_GROUND_SIDE as usize).next_multiple_of(BATCH_ROWS) + BATCH_ROWS;

/// The start and end of each row of a shape, as written by [`kernels::rasterise_spans`].
struct Spans {
    starts: [i16; MAX_ROWS],
    ends: [i16; MAX_ROWS],
}

impl Spans {
    const NONE: Self = Self { starts: [0; _], ends: [0; _] };

    fn rasterise(&mut self, outline: &Outline, x: i32, rows: Range<i32>) {
        let starts = &mut self.starts.as_chunks_mut().0[..rows.len().div_ceil(LANES)];
        kernels::rasterise_spans(starts, self.ends.as_chunks_mut().0, outline, (x, rows.start));
    }
}

/// Returns a shape's outline. `scale` is the fraction of its full reach, from 0 to 1.
fn outline(shape: Shape, angle: Angle, scale: f32) -> Outline {
    let mut outline = Outline { radius: 0.0, west: [Edge(i32::MIN, 0); 2], east: [Edge(i32::MAX, 0); 2] };
    // Clips the shape with a straight edge. The edge lies `distance` pixels from the origin, in the direction of
    // `angle` plus `steps` 256ths of a turn, and everything beyond it is cut off. The outline holds two west and two
    // east edges, and `slot` says which of the two to set.
    let mut cut = |which: usize, steps: i32, distance: f32| {
        let direction = angle.turned(steps).vector(1 << 14);
        // A horizontal edge is tilted slightly, so that it is either a west or an east edge.
        let across = if direction.x == 0 { 8 * direction.y.signum() } else { direction.x } as f32;
        let slope = -direction.y as f32 / across * SUBPIXELS;
        let edge = Edge((distance * (1 << 14) as f32 / across * SUBPIXELS + slope / 2.0) as i32, slope as i32);
        *if across > 0.0 { &mut outline.east[which] } else { &mut outline.west[which] } = edge;
    };
    let radius = match shape {
        Shape::Circle { radius } => to_pixels(radius) * scale,
        Shape::Cone { radius, spread } => {
            let side = i32::from(spread.min(64)) + 64;
            cut(0, side, 0.0);
            cut(1, -side, 0.0);
            to_pixels(radius) * scale
        }
        Shape::Lane { length, radius } => {
            cut(0, 0, to_pixels(length) * scale);
            cut(0, 128, 0.0);
            cut(1, 64, to_pixels(radius));
            cut(1, -64, to_pixels(radius));
            to_pixels(length) + to_pixels(radius)
        }
    };
    Outline { radius: radius.max(0.0), ..outline }
}

/// Converts a length from world units to pixels, clamped to the widest canvas.
fn to_pixels(length: i32) -> f32 {
    (length / PIXEL).clamp(0, MAX_GROUND_SIDE) as f32 + (length % PIXEL) as f32 / PIXEL as f32
}

fn scaled(shape: Shape, scale: Scale) -> Shape {
    let scaled = |length: i32| scale.apply(length.clamp(0, 1 << 20));
    match shape {
        Shape::Circle { radius } => Shape::Circle { radius: scaled(radius) },
        Shape::Cone { radius, spread } => Shape::Cone { radius: scaled(radius), spread },
        Shape::Lane { length, radius } => Shape::Lane { length: scaled(length), radius: scaled(radius) },
    }
}

/// Returns the rows that a shape can touch, relative to its origin.
fn row_range(shape: Shape, angle: Angle) -> Range<i32> {
    let (north, south) = match shape {
        Shape::Circle { radius } => (-to_pixels(radius) as i32, to_pixels(radius) as i32),
        Shape::Cone { radius, spread } => {
            let radius = to_pixels(radius) as i32;
            let spread = i32::from(spread);
            let [first, last] = [-spread, spread].map(|steps| angle.turned(steps).vector(radius).y);
            let reaches = |direction: Angle| i32::from(angle.difference(direction)) <= spread;
            (
                if reaches(Angle::SOUTH.turned(128)) { -radius } else { first.min(last).min(0) },
                if reaches(Angle::SOUTH) { radius } else { first.max(last).max(0) },
            )
        }
        Shape::Lane { length, radius } => {
            let far = angle.vector(to_pixels(length) as i32).y;
            let side = angle.vector(to_pixels(radius) as i32).x.abs();
            (far.min(0) - side, far.max(0) + side)
        }
    };
    north - 2..south + 2
}

/// Draws telegraphs, with buffers that are reused between calls.
pub(super) struct TelegraphRenderer {
    whole: Spans,
    filled: Spans,
    /// Six x positions for each row, in this order: the starts of the whole shape, of its interior (the part inside the
    /// border) and of its fill, and then the ends of the fill, the interior and the whole shape.
    columns: [[u16; MAX_ROWS]; 6],
}

impl Default for TelegraphRenderer {
    fn default() -> Self {
        Self { whole: Spans::NONE, filled: Spans::NONE, columns: [[0; _]; _] }
    }
}

impl TelegraphRenderer {
    #[inline(never)]
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        (x, y): (i32, i32),
        (shape, scale): (Shape, Scale),
        angle: Angle,
        progress: f32,
    ) {
        let shape = scaled(shape, scale);
        let rows = row_range(shape, angle);
        let rows = canvas.clip(y + rows.start..y + rows.end);
        let count @ 1.. = rows.len() else { return };
        // The whole shape is rasterised for one extra row above and below, which is needed to find its border.
        self.whole.rasterise(&outline(shape, angle, 1.0), x, rows.start - 1 - y..rows.end + 1 - y);
        self.filled.rasterise(&outline(shape, angle, progress), x, rows.start - y..rows.end - y);
        self.compute_columns(count, canvas.width() as i16);

        let [west, inside, fill_start, unfilled, outside, east] = self.columns.each_ref().map(|it| &it[..count]);
        let pitch = canvas.pitch();
        let pixels = canvas.pixels_from(0, rows.start);
        kernels::tint(pixels, pitch, [inside, outside], FILL_COLOUR, 1, NOT_FLOOR);
        kernels::tint(pixels, pitch, [fill_start, unfilled], FILL_COLOUR, 2, NOT_FLOOR);
        draw_edges(pixels, pitch, west, inside);
        draw_edges(pixels, pitch, outside, east);
    }

    /// Fills in `columns` for the first `count` rows.
    #[inline(never)]
    fn compute_columns(&mut self, count: usize, width: i16) {
        let Spans { starts, ends } = &self.whole;
        let filled = &self.filled;
        for row in 0..count.next_multiple_of(BATCH_ROWS).min(MAX_ROWS - BATCH_ROWS) {
            let west = starts[row + 1].clamp(0, width);
            let east = ends[row + 1].min(width).max(west);
            // The border is every pixel of the shape that has a neighbour outside the shape. The rest is the interior.
            let inside = (starts[row + 1] + 1).max(starts[row]).max(starts[row + 2]).min(east);
            let outside = (ends[row + 1] - 1).min(ends[row]).min(ends[row + 2]).max(inside);
            let fill = (filled.starts[row].max(inside), filled.ends[row].min(outside).max(0));
            for (column, x) in self.columns.iter_mut().zip([west, inside, fill.0, fill.1, outside, east]) {
                column[row] = x as u16;
            }
        }
    }
}

/// Draws one side of a shape's border: a span in each row, from the first row of `pixels` on.
#[inline(never)]
fn draw_edges(pixels: &mut [u32], pitch: usize, starts: &[u16], ends: &[u16]) {
    let paint = |pixel: &mut u32| *pixel = if *pixel & NOT_FLOOR == 0 { EDGE_COLOUR | EMISSIVE } else { *pixel };
    let mut row = 0;
    for (&start, &end) in starts.iter().zip(ends) {
        // Most spans are one or two pixels long, and writing those directly is far cheaper than setting up a loop.
        let first = row + usize::from(start);
        match end.wrapping_sub(start) {
            1 => paint(&mut pixels[first]),
            0 => {}
            2 => pixels[first..first + 2].iter_mut().for_each(paint),
            _ => pixels[first..row + usize::from(end)].iter_mut().for_each(paint),
        }
        row += pitch;
    }
}

#[cfg(test)]
mod tests {
    use protocol::Point;

    use super::*;

    #[test]
    fn the_telegraph_matches_the_attacks_hitbox() {
        let shapes = [
            Shape::Circle { radius: 300 },
            Shape::Cone { radius: 430, spread: 39 },
            Shape::Lane { length: 450, radius: 112 },
        ];
        for (shape, angle) in
            shapes.into_iter().flat_map(|shape| (0..=255).step_by(16).map(move |angle| (shape, Angle(angle))))
        {
            let mut canvas = Canvas::default();
            TelegraphRenderer::default().draw(&mut canvas, (32, 32), (shape, Scale::ONE), angle, 0.5);
            for (index, &pixel) in (0..).zip((0..64).flat_map(|y| &canvas.row(y)[..64])) {
                let corner = Point::new((index % 64 - 32) * PIXEL, (index / 64 - 32) * PIXEL);
                let corners = [(0, 0), (PIXEL, 0), (0, PIXEL), (PIXEL, PIXEL)].map(|(x, y)| corner + Point::new(x, y));
                let hurts = corners.map(|point| shape.touches(Point::default(), angle, point, 0));
                assert!(hurts.contains(&(pixel != 0)), "{shape:?} at {angle:?} is wrong at {corner:?}");
            }
        }
    }
}
