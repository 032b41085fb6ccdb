//! The camera, which follows the hero with easing. It has no view size or angle: the drawing `Style` decides those.

use std::ops::Range;

use protocol::{Point, TILE, Terrain};

/// The easing time constant: the camera closes about two thirds of its lag in this time.
const EASE_MS: f32 = 110.0;
/// If the target moves farther than this in one frame, such as to another spectated teammate, the camera cuts instead
/// of panning. It is in world units.
const MAX_PAN_DISTANCE: i32 = 8 * TILE;

/// The camera's aim, which is `target() - lag() + shake()`. The parts are kept apart so that a style can round each one
/// separately, or a walking hero would jitter on screen.
#[derive(Clone, Copy, Default)]
pub struct Camera {
    target: Option<Point>,
    lag_x: f32,
    lag_y: f32,
    shake: Point,
}

impl Camera {
    /// Returns the point on the ground that the camera follows.
    pub fn target(&self) -> Point {
        self.target.unwrap_or_default()
    }

    /// Returns how far the camera trails its target.
    pub fn lag(&self) -> Point {
        Point::new(self.lag_x as i32, self.lag_y as i32)
    }

    pub fn shake(&self) -> Point {
        self.shake
    }

    pub(super) fn follow(&mut self, target: Point, shake: Point, elapsed_ms: u32) {
        let moved = match self.target {
            Some(before) if before.within(target, MAX_PAN_DISTANCE) => target - before,
            _ => Point::default(),
        };
        let ease = |lag: f32, moved: i32| (lag + moved as f32) * EASE_MS / (EASE_MS + elapsed_ms as f32);
        *self =
            Self { target: Some(target), lag_x: ease(self.lag_x, moved.x), lag_y: ease(self.lag_y, moved.y), shake };
    }
}

/// A rectangle of tiles, which may extend off the map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TileRect {
    pub columns: Range<i32>,
    pub rows: Range<i32>,
}

impl TileRect {
    /// Returns the rectangle with `margin` more tiles on each side.
    pub fn grown(&self, margin: i32) -> Self {
        let grow = |range: &Range<i32>| range.start - margin..range.end + margin;
        Self { columns: grow(&self.columns), rows: grow(&self.rows) }
    }

    /// Returns the part of the rectangle that is on the map.
    pub fn on_map(&self, terrain: &Terrain) -> Self {
        let clip =
            |range: &Range<i32>, length: u8| range.start.clamp(0, length.into())..range.end.clamp(0, length.into());
        Self { columns: clip(&self.columns, terrain.size().0), rows: clip(&self.rows, terrain.size().1) }
    }
}
