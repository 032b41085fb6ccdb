//! The red mark on the floor where a blow will land. Every shape is convex, so each row of it is one span.

use std::array::from_fn;
use std::ops::Range;

use kernels::GLOWING;
use protocol::{Angle, PIXEL, Shape};

use super::canvas::{Canvas, clip};
use crate::scene::{Colour, VIEW};

const EDGE: Colour = 0xff6a4a;
const FILL: Colour = 0xd82828;

/// The parts of a pixel in which edges are kept.
const FINE: f32 = 256.0;

/// How many rows are traced at a time.
const LANES: usize = 4;
const MOST_STEPS: usize = (VIEW.1 as usize + 2).div_ceil(LANES);

/// Where each row of a shape starts and ends, at most a pixel outside the canvas. A span may be empty or reversed.
struct Spans {
    starts: [[i16; LANES]; MOST_STEPS],
    ends: [[i16; LANES]; MOST_STEPS],
}

impl Default for Spans {
    fn default() -> Self {
        Self { starts: [[0; _]; _], ends: [[0; _]; _] }
    }
}

/// A straight edge, as its `x` at `y = 0` and what each row adds, in [`FINE`] parts of a pixel.
#[derive(Clone, Copy)]
struct Edge(i32, i32);

/// A disc cut by straight edges, about the origin.
struct Outline {
    radius: f32,
    /// The edges that it lies east of, and west of.
    west: [Edge; 2],
    east: [Edge; 2],
}

impl Outline {
    /// `grown` is how much of its reach the shape has.
    fn new(shape: Shape, angle: Angle, grown: f32) -> Self {
        let mut outline = Self { radius: 0.0, west: [Edge(i32::MIN, 0); 2], east: [Edge(i32::MAX, 0); 2] };
        // Keeps the points no further than `distance` in a direction, as the first or the second edge on its side.
        let mut cut = |which: usize, steps: i32, distance: f32| {
            let way = angle.turned(steps).times(1 << 14);
            // A level edge is tilted a hair, so that it has a side.
            let across = if way.x == 0 { 8 * way.y.signum() } else { way.x } as f32;
            let slope = -way.y as f32 / across * FINE;
            let edge = Edge((distance * (1 << 14) as f32 / across * FINE + slope / 2.0) as i32, slope as i32);
            *if across > 0.0 { &mut outline.east[which] } else { &mut outline.west[which] } = edge;
        };
        let radius = match shape {
            Shape::Circle { radius } => pixels(radius) * grown,
            Shape::Cone { radius, spread } => {
                let side = i32::from(spread.min(64)) + 64;
                cut(0, side, 0.0);
                cut(1, -side, 0.0);
                pixels(radius) * grown
            }
            Shape::Lane { length, radius } => {
                cut(0, 0, pixels(length) * grown);
                cut(0, 128, 0.0);
                cut(1, 64, pixels(radius));
                cut(1, -64, pixels(radius));
                pixels(length) + pixels(radius)
            }
        };
        Self { radius: radius.max(0.0), ..outline }
    }

    /// For each of `rows`, the pixels whose middles are inside, with the origin in column `x`.
    fn trace(&self, x: i32, rows: Range<i32>, spans: &mut Spans) {
        for (first, (starts, ends)) in rows.step_by(LANES).zip(spans.starts.iter_mut().zip(&mut spans.ends)) {
            let halves: [i32; LANES] = from_fn(|lane| {
                let middle = (first + lane as i32) as f32 + 0.5;
                // The root of a negative number is cast to 0.
                ((self.radius * self.radius - middle * middle).sqrt() * FINE) as i32
            });
            let at = |Edge(x, slope): Edge, lane: usize| x.wrapping_add(slope.wrapping_mul(first + lane as i32));
            let column = |fine: i32| ((fine.wrapping_add(FINE as i32 / 2) >> 8) + x).clamp(-1, VIEW.0 + 1) as i16;
            *starts = from_fn(|lane| column((-halves[lane]).max(at(self.west[0], lane)).max(at(self.west[1], lane))));
            *ends = from_fn(|lane| column(halves[lane].min(at(self.east[0], lane)).min(at(self.east[1], lane))));
        }
    }
}

/// No more than the screen is wide.
fn pixels(length: i32) -> f32 {
    (length / PIXEL).clamp(0, VIEW.0) as f32 + (length % PIXEL) as f32 / PIXEL as f32
}

/// The rows that a shape can touch, about its origin.
fn rows(shape: Shape, angle: Angle) -> Range<i32> {
    let (north, south) = match shape {
        Shape::Circle { radius } => (-pixels(radius) as i32, pixels(radius) as i32),
        Shape::Cone { radius, spread } => {
            let (radius, spread) = (pixels(radius) as i32, i32::from(spread));
            let [first, last] = [-spread, spread].map(|steps| angle.turned(steps).times(radius).y);
            let reaches = |way: Angle| i32::from(angle.gap(way)) <= spread;
            (
                if reaches(Angle::SOUTH.turned(128)) { -radius } else { first.min(last).min(0) },
                if reaches(Angle::SOUTH) { radius } else { first.max(last).max(0) },
            )
        }
        Shape::Lane { length, radius } => {
            let (far, side) = (angle.times(pixels(length) as i32).y, angle.times(pixels(radius) as i32).x.abs());
            (far.min(0) - side, far.max(0) + side)
        }
    };
    north - 2..south + 2
}

/// Room to work in.
#[derive(Default)]
pub(super) struct Warnings {
    whole: Spans,
    filled: Spans,
}

impl Warnings {
    #[inline(never)]
    pub fn draw(&mut self, canvas: &mut Canvas, (x, y): (i32, i32), shape: Shape, angle: Angle, progress: f32) {
        let rows = rows(shape, angle);
        let rows = clip(y + rows.start..y + rows.end);
        // With a row to spare above and below.
        Outline::new(shape, angle, 1.0).trace(x, rows.start - 1 - y..rows.end + 1 - y, &mut self.whole);
        Outline::new(shape, angle, progress).trace(x, rows.start - y..rows.end - y, &mut self.filled);
        let whole = self.whole.starts.as_flattened().windows(3).zip(self.whole.ends.as_flattened().windows(3));
        let filled = self.filled.starts.as_flattened().iter().zip(self.filled.ends.as_flattened());
        for (row, ((starts, ends), (&fill_start, &fill_end))) in rows.zip(whole.zip(filled)) {
            let (west, east) = (starts[1].max(0), ends[1].min(VIEW.0 as i16));
            if west >= east {
                continue;
            }
            // The edge is every pixel that has a neighbour outside.
            let within = (starts[1] + 1).max(starts[0]).max(starts[2])..(ends[1] - 1).min(ends[0]).min(ends[2]);
            let pixels = canvas.onwards(row);
            if within.is_empty() {
                draw_edge(pixels, west..east);
                continue;
            }
            for (span, quarters) in [(within.clone(), 1), (fill_start.max(within.start)..fill_end.min(within.end), 2)] {
                if !span.is_empty() {
                    kernels::tint(&mut pixels[span.start as usize..], (span.end - span.start) as usize, FILL, quarters);
                }
            }
            draw_edge(pixels, west..within.start);
            draw_edge(pixels, within.end..east);
        }
    }
}

#[inline(always)]
fn draw_edge(pixels: &mut [u32], span: Range<i16>) {
    // Most are one pixel long, which is far cheaper to write than a fill is to set up.
    if span.end - span.start == 1 {
        pixels[span.start as usize] = EDGE | GLOWING;
    } else {
        pixels[span.start as usize..span.end as usize].fill(EDGE | GLOWING);
    }
}

#[cfg(test)]
mod tests {
    use protocol::Point;

    use super::*;

    #[test]
    fn the_mark_covers_the_ground_that_the_blow_does() {
        let shapes = [
            Shape::Circle { radius: 300 },
            Shape::Cone { radius: 430, spread: 39 },
            Shape::Lane { length: 450, radius: 112 },
        ];
        for (shape, angle) in
            shapes.into_iter().flat_map(|shape| (0..=255).step_by(16).map(move |angle| (shape, Angle(angle))))
        {
            let mut canvas = Canvas::default();
            Warnings::default().draw(&mut canvas, (32, 32), shape, angle, 0.5);
            for (index, &pixel) in (0..).zip((0..64).flat_map(|y| &canvas.row(y)[..64])) {
                let corner = Point::new((index % 64 - 32) * PIXEL, (index / 64 - 32) * PIXEL);
                let corners = [(0, 0), (PIXEL, 0), (0, PIXEL), (PIXEL, PIXEL)].map(|(x, y)| corner + Point::new(x, y));
                let hurts = corners.map(|point| shape.touches(Point::default(), angle, point, 0));
                assert!(hurts.contains(&(pixel != 0)), "{shape:?} at {angle:?} is wrong at {corner:?}");
            }
        }
    }
}
