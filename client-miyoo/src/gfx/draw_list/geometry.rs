//! The draw list's units: the screen's size, scales, colours and rectangles.

use protocol::{PIXEL, Point};

/// The screen's size in pixels, in which the UI is laid out.
pub const WIDTH: i32 = 640;
pub const HEIGHT: i32 = 480;
/// The view's size in world pixels. The world is drawn at half the screen's resolution, and doubled.
pub const VIEW: (i32, i32) = (WIDTH / 2, HEIGHT / 2);
/// The side of a tile, in world pixels.
pub const TILE_PIXELS: i32 = 16;

/// A magnification of art, in 64ths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scale(pub u8);

impl Scale {
    pub const ONE: Self = Self(64);

    /// Returns the scale at which a tile is `pixels` wide.
    pub const fn of_tile(pixels: i32) -> Self {
        Self((pixels * 64 / TILE_PIXELS) as u8)
    }

    /// Returns the side of a tile at this scale, in pixels.
    pub const fn tile_pixels(self) -> i32 {
        self.apply(TILE_PIXELS)
    }

    /// Scales a length, to the nearest pixel.
    #[inline]
    pub const fn apply(self, length: i32) -> i32 {
        (length * self.0 as i32 + 32) >> 6
    }

    /// Converts a position from world units to pixels at this scale.
    #[inline]
    pub fn to_pixels(self, point: Point) -> (i32, i32) {
        let convert = |at: i32| (at * i32::from(self.0)).div_euclid(64 * PIXEL);
        (convert(point.x), convert(point.y))
    }

    pub fn as_f32(self) -> f32 {
        f32::from(self.0) / 64.0
    }
}

/// Converts a position from world units to world pixels.
pub fn to_pixels(point: Point) -> (i32, i32) {
    (point.x.div_euclid(PIXEL), point.y.div_euclid(PIXEL))
}

/// Converts a position from world pixels to world units.
pub fn from_pixels((x, y): (i32, i32)) -> Point {
    Point::new(x * PIXEL, y * PIXEL)
}

/// Returns the screen position of a point that is `height` world units above the ground, in a top-down view with north
/// at the top. `camera` is the view's top left, in world pixels.
pub fn to_screen(point: Point, height: i32, camera: (i32, i32)) -> (i32, i32) {
    let (x, y) = to_pixels(point - Point::new(0, height));
    (2 * (x - camera.0), 2 * (y - camera.1))
}

/// A colour, as `0xRRGGBB`.
pub type Colour = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub const SCREEN: Self = Self::new(0, 0, WIDTH, HEIGHT);

    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    /// Returns a rectangle centred horizontally on the screen.
    pub const fn centred(y: i32, width: i32, height: i32) -> Self {
        Self::new((WIDTH - width) / 2, y, width, height)
    }

    pub const fn right(self) -> i32 {
        self.x + self.width
    }

    pub const fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub const fn centre_x(self) -> i32 {
        self.x + self.width / 2
    }

    pub const fn intersects(self, other: Self) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    pub const fn contains(self, inner: Self) -> bool {
        self.x <= inner.x && inner.right() <= self.right() && self.y <= inner.y && inner.bottom() <= self.bottom()
    }

    /// Returns the rectangle without its top `by` rows.
    pub const fn inset_top(self, by: i32) -> Self {
        Self::new(self.x, self.y + by, self.width, self.height - by)
    }

    pub const fn inset(self, by: i32) -> Self {
        Self::new(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)
    }
}
