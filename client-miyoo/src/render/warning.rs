//! The red mark on the floor where a blow will land. Every shape is convex, so each row of it is one span.

use std::f32::consts::TAU;
use std::ops::Range;

use protocol::{Angle, PIXEL, Shape};

use super::pixels::{Canvas, tint};
use crate::art::GLOWING;

const EDGE: u32 = GLOWING | 0xff6a4a;
const FILL: u32 = 0xd82828;

/// A disc cut by straight edges, about the origin. Each edge keeps the points with `a * x + b * y <= c`.
struct Outline {
    radius: f32,
    edges: [(f32, f32, f32); 4],
}

impl Outline {
    /// `grown` is how much of its reach the shape has, and `inset` is taken off all round, in pixels.
    fn new(shape: Shape, angle: Angle, grown: f32, inset: f32) -> Self {
        let pixels = |length: i32| length as f32 / PIXEL as f32;
        let facing = |steps: i32, distance: f32| {
            let (sin, cos) = (f32::from(angle.turned(steps).0) * TAU / 256.0).sin_cos();
            (cos, sin, distance - inset)
        };
        let open = (0.0, 0.0, 1.0);
        match shape {
            Shape::Circle { radius } => Self { radius: pixels(radius) * grown - inset, edges: [open; 4] },
            Shape::Cone { radius, spread } => {
                let side = i32::from(spread.min(64)) + 64;
                Self {
                    radius: pixels(radius) * grown - inset,
                    edges: [facing(side, 0.0), facing(-side, 0.0), open, open],
                }
            }
            Shape::Lane { length, radius } => {
                let (length, radius) = (pixels(length), pixels(radius));
                let edges = [facing(0, length * grown), facing(128, 0.0), facing(64, radius), facing(-64, radius)];
                Self { radius: length + radius, edges }
            }
        }
    }

    fn span(&self, y: f32) -> Option<Range<i32>> {
        if y.abs() >= self.radius {
            return None;
        }
        let half = (self.radius * self.radius - y * y).sqrt();
        let (mut left, mut right) = (-half, half);
        for (a, b, c) in self.edges {
            let room = c - b * y;
            if a > 1e-4 && room < a * right {
                right = room / a;
            } else if a < -1e-4 && room < a * left {
                left = room / a;
            } else if a.abs() <= 1e-4 && room < 0.0 {
                return None;
            }
        }
        // Rounded by a cast, which only works from above zero: `round` is a library call on ARMv7.
        let nearest = |x: f32| (x + 4096.5) as i32 - 4096;
        (left < right).then(|| nearest(left)..nearest(right))
    }
}

pub(super) fn draw(canvas: &mut Canvas, (x, y): (i32, i32), shape: Shape, angle: Angle, progress: f32) {
    let [outer, inner, filled] =
        [(1.0, 0.0), (1.0, 1.0), (progress, 1.0)].map(|(grown, inset)| Outline::new(shape, angle, grown, inset));
    let reach = outer.radius.clamp(0.0, 1024.0) as i32 + 1;
    let placed = |span: Range<i32>| x + span.start..x + span.end;
    for row in canvas.clip(y - reach..y + reach) {
        let height = (row - y) as f32 + 0.5;
        let Some(whole) = outer.span(height) else { continue };
        let within = inner.span(height).unwrap_or(whole.end..whole.end);
        canvas.span(row, placed(whole.start..within.start)).fill(EDGE);
        canvas.span(row, placed(within.end..whole.end)).fill(EDGE);
        tint(canvas.span(row, placed(within)), FILL, 1);
        if let Some(filled) = filled.span(height) {
            tint(canvas.span(row, placed(filled)), FILL, 2);
        }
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
            let mut pixels = [0; 64 * 64];
            draw(&mut Canvas { pixels: &mut pixels, width: 64, rows: 0..64 }, (32, 32), shape, angle, 0.5);
            let hurts = |index: usize| {
                let point = Point::new((index as i32 % 64 - 32) * PIXEL + 8, (index as i32 / 64 - 32) * PIXEL + 8);
                shape.touches(Point::default(), angle, point, 0)
            };
            let wrong = (0..pixels.len()).filter(|&index| hurts(index) != (pixels[index] != 0)).count();
            assert!(wrong < 30, "{shape:?} at {angle:?} has {wrong} pixels wrong");
        }
    }
}
