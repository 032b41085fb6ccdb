//! Integer geometry, so that every machine computes the same world. X runs east and Y runs south.

use std::ops::{Add, AddAssign, Sub};

use serde::{Deserialize, Serialize};

/// The side of a tile, in world units (the units of a [`Point`]).
pub const TILE: i32 = 256;
/// One pixel of the art, in world units (the units of a [`Point`]).
pub const PIXEL: i32 = TILE / 16;

/// A position or an offset, in world units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Point {
    /// The coordinate that increases eastwards.
    pub x: i32,
    /// The coordinate that increases southwards.
    pub y: i32,
}

impl Point {
    /// Creates a point from coordinates in world units.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// Returns the tile that contains this point.
    pub fn tile(self) -> Tile {
        Tile::new(self.x.div_euclid(TILE), self.y.div_euclid(TILE))
    }

    /// Rounds down to a whole pixel, which is the precision of things in snapshots.
    pub fn floor_to_pixel(self) -> Self {
        Self::new(self.x & -PIXEL, self.y & -PIXEL)
    }

    /// Wraps the point into the largest possible map, so that arithmetic on one from a snapshot cannot overflow.
    pub(crate) fn wrapped_to_map(self) -> Self {
        const MASK: i32 = 256 * TILE - 1;
        Self::new(self.x & MASK, self.y & MASK)
    }

    /// Returns the distance to `other` in world units, rounded down.
    pub fn distance(self, other: Self) -> i32 {
        self.distance_squared(other).isqrt() as i32
    }

    /// Returns whether `other` is at most `range` world units away.
    pub fn within(self, other: Self, range: i32) -> bool {
        self.distance_squared(other) <= i64::from(range).pow(2)
    }

    /// Returns the direction to `other`, or east if the points are equal.
    pub fn angle_to(self, other: Self) -> Angle {
        let Self { x, y } = other - self;
        let (short, long) = (x.abs().min(y.abs()), x.abs().max(y.abs()));
        if long == 0 {
            return Angle::EAST;
        }
        // atan(r) is close to r * (45° + 15.6° * (1 - r)) over the first octant.
        let ratio = i64::from(short) * 256 / i64::from(long);
        let octant = ((ratio * (32 * 256 + 11 * (256 - ratio)) + (1 << 15)) >> 16) as i32;
        let quadrant = if y.abs() > x.abs() { 64 - octant } else { octant };
        let half = if x < 0 { 128 - quadrant } else { quadrant };
        Angle(if y < 0 { -half } else { half } as u8)
    }

    fn distance_squared(self, other: Self) -> i64 {
        let offset = other - self;
        i64::from(offset.x).pow(2) + i64::from(offset.y).pow(2)
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl AddAssign for Point {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

/// The coordinates of a map tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tile {
    /// The column, counted eastwards from 0.
    pub x: i32,
    /// The row, counted southwards from 0.
    pub y: i32,
}

impl Tile {
    /// Creates the tile in column `x` of row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// Returns the tile's centre, in world units.
    pub fn centre(self) -> Point {
        Point::new(self.x * TILE + TILE / 2, self.y * TILE + TILE / 2)
    }

    /// Returns the tile `dx` to the east and `dy` to the south.
    pub fn offset(self, dx: i32, dy: i32) -> Self {
        Self::new(self.x + dx, self.y + dy)
    }

    /// Returns the square of tiles at most `radius` columns and rows away, row by row.
    pub fn around(self, radius: i32) -> impl Iterator<Item = Self> {
        (-radius..=radius).flat_map(move |dy| (-radius..=radius).map(move |dx| self.offset(dx, dy)))
    }
}

/// A direction in 256ths of a turn, clockwise from east.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Angle(pub u8);

impl Angle {
    /// The direction of positive X.
    pub const EAST: Self = Self(0);
    /// The direction of positive Y.
    pub const SOUTH: Self = Self(64);

    /// Returns the vector in this direction that is `length` world units long.
    pub fn vector(self, length: i32) -> Point {
        Point::new(sine(self.0.wrapping_add(64)) * length / SINE_ONE, sine(self.0) * length / SINE_ONE)
    }

    /// Returns this direction rotated clockwise by `steps` 256ths of a turn.
    pub fn turned(self, steps: i32) -> Self {
        Self(self.0.wrapping_add(steps as u8))
    }

    /// Returns the absolute difference between two directions, in 256ths of a turn, from 0 to 128.
    pub fn difference(self, other: Self) -> u8 {
        (self.0.wrapping_sub(other.0) as i8).unsigned_abs()
    }

    /// Returns the nearest of the eight D-pad directions.
    pub fn snapped(self) -> Self {
        Self(self.0.wrapping_add(16) & !31)
    }
}

const SINE_ONE: i32 = 4096;

/// Returns the sine, scaled by `SINE_ONE`. Bhaskara's rational approximation is within 0.2 % and needs no table.
fn sine(angle: u8) -> i32 {
    let half = i32::from(angle & 127);
    let parabola = half * (128 - half);
    let height = 4 * parabola * SINE_ONE / (5 * 64 * 64 - parabola);
    if angle < 128 { height } else { -height }
}

/// An attack's hitbox, relative to an origin and a direction. Lengths are in world units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    /// A circle around the origin.
    Circle {
        /// The circle's radius, in world units.
        radius: i32,
    },
    /// A sector of a circle.
    Cone {
        /// The cone's range from the origin, in world units.
        radius: i32,
        /// The half-angle, in the units of an [`Angle`].
        spread: u8,
    },
    /// A rectangle that extends forwards from the origin.
    Lane {
        /// How far the rectangle extends forwards, in world units.
        length: i32,
        /// Half of the rectangle's width, in world units.
        radius: i32,
    },
}

impl Shape {
    /// Returns whether the shape, placed at `origin` and pointing along `angle`, comes within `margin` world units of
    /// `point`. For a cone, the margin applies at the origin and the arc, but not at the straight sides.
    pub fn touches(self, origin: Point, angle: Angle, point: Point, margin: i32) -> bool {
        match self {
            Self::Circle { radius } => origin.within(point, radius + margin),
            Self::Cone { radius, spread } => {
                origin.within(point, margin)
                    || origin.within(point, radius + margin) && origin.angle_to(point).difference(angle) <= spread
            }
            Self::Lane { length, radius } => {
                let offset = point - origin;
                let unit = angle.vector(TILE);
                let along = (offset.x * unit.x + offset.y * unit.y) / TILE;
                let across = (offset.y * unit.x - offset.x * unit.y) / TILE;
                (-margin..=length + margin).contains(&along) && across.abs() <= radius + margin
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_angle_round_trips_through_a_point() {
        for angle in (0..=255).map(Angle) {
            let point = angle.vector(10_000);
            assert!(Point::default().angle_to(point).difference(angle) <= 1, "{angle:?}");
            assert!((Point::default().distance(point) - 10_000).abs() < 30, "{angle:?}");
        }
    }

    #[test]
    fn shapes_cover_what_lies_ahead_and_not_what_lies_behind() {
        let origin = Point::new(1000, 1000);
        for shape in [Shape::Cone { radius: 400, spread: 40 }, Shape::Lane { length: 400, radius: 60 }] {
            let touches = |x, y| shape.touches(origin, Angle::SOUTH, origin + Point::new(x, y), 20);
            assert!(touches(30, 410), "{shape:?}");
            assert!(!touches(0, 430) && !touches(0, -100) && !touches(300, 10), "{shape:?}");
        }
    }
}
