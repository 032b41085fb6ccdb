//! The red mark on the floor where a blow will land. Every shape is convex, so each row of it is one span.

use std::ops::Range;

use kernels::GLOWING;
use protocol::{Angle, PIXEL, Shape};

use super::canvas::{Canvas, clip};
use crate::scene::{Colour, VIEW};

const EDGE: Colour = 0xff6a4a;
const FILL: Colour = 0xd82828;

/// The parts of a pixel in which edges are kept.
const FINE: f32 = 256.0;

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

    /// The pixels of row `y` whose middles are inside. It may be empty or reversed.
    #[inline]
    fn span(&self, y: i32) -> Range<i32> {
        let middle = y as f32 + 0.5;
        // The root of a negative number is cast to 0.
        let half = ((self.radius * self.radius - middle * middle).sqrt() * FINE) as i32;
        let at = |Edge(x, slope): Edge| x.wrapping_add(slope.wrapping_mul(y));
        let nearest = |x: i32| x.wrapping_add(FINE as i32 / 2) >> 8;
        nearest(self.west.map(at).into_iter().fold(-half, i32::max))
            ..nearest(self.east.map(at).into_iter().fold(half, i32::min))
    }
}

/// No more than the screen is wide.
fn pixels(length: i32) -> f32 {
    (length / PIXEL).clamp(0, VIEW.0) as f32 + (length % PIXEL) as f32 / PIXEL as f32
}

/// The rows that a shape can touch, about its origin.
fn rows(shape: Shape, angle: Angle) -> Range<i32> {
    let (radius, far) = match shape {
        Shape::Circle { radius } | Shape::Cone { radius, .. } => (radius, 0),
        Shape::Lane { length, radius } => (radius, angle.times(pixels(length) as i32).y),
    };
    far.min(0) - pixels(radius) as i32 - 2..far.max(0) + pixels(radius) as i32 + 2
}

pub(super) fn draw(canvas: &mut Canvas, (x, y): (i32, i32), shape: Shape, angle: Angle, progress: f32) {
    let (outline, filling) = (Outline::new(shape, angle, 1.0), Outline::new(shape, angle, progress));
    let rows = rows(shape, angle);
    let rows = clip(y + rows.start..y + rows.end);
    let (mut above, mut whole) = (outline.span(rows.start - 1 - y), outline.span(rows.start - y));
    for row in rows {
        let below = outline.span(row + 1 - y);
        // The edge is every pixel that has a neighbour outside.
        let within = (whole.start + 1).max(above.start).max(below.start)..(whole.end - 1).min(above.end).min(below.end);
        let [west, east] = [whole.start, whole.end].map(|edge| (x + edge).clamp(0, VIEW.0));
        if west < east {
            let part = |span: Range<i32>, of: Range<i32>| {
                let start = (x + span.start).max(of.start).min(of.end);
                start..(x + span.end).min(of.end).max(start)
            };
            let (pixels, within) = (canvas.onwards(row), part(within, west..east));
            let filled = part(filling.span(row - y), within.clone());
            kernels::tint(&mut pixels[within.start as usize..], within.len(), FILL, 1);
            kernels::tint(&mut pixels[filled.start as usize..], filled.len(), FILL, 2);
            for edge in [west..within.start, within.end..east] {
                match &mut pixels[edge.start as usize..edge.end as usize] {
                    // As most are, and far cheaper than setting up a fill.
                    [pixel] => *pixel = EDGE | GLOWING,
                    pixels => pixels.fill(EDGE | GLOWING),
                }
            }
        }
        above = std::mem::replace(&mut whole, below);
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
            draw(&mut canvas, (32, 32), shape, angle, 0.5);
            for (index, &pixel) in (0..).zip((0..64).flat_map(|y| &canvas.row(y)[..64])) {
                let corner = Point::new((index % 64 - 32) * PIXEL, (index / 64 - 32) * PIXEL);
                let corners = [(0, 0), (PIXEL, 0), (0, PIXEL), (PIXEL, PIXEL)].map(|(x, y)| corner + Point::new(x, y));
                let hurts = corners.map(|point| shape.touches(Point::default(), angle, point, 0));
                assert!(hurts.contains(&(pixel != 0)), "{shape:?} at {angle:?} is wrong at {corner:?}");
            }
        }
    }
}
