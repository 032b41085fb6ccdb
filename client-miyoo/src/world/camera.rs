//! The camera, which follows the hero with easing.

use protocol::{PIXEL, Point, Replica, TILE};

use crate::gfx::draw_list::{TILE_PIXELS, VIEW};

/// The easing time constant: the camera closes about two thirds of its lag in this time.
const EASE_MS: f32 = 110.0;
/// How far above the hero's feet the camera aims, which is at the chest.
const FOCUS_HEIGHT_PIXELS: i32 = 8;

/// Converts a world position to art pixels.
pub(super) fn to_pixels(point: Point) -> (i32, i32) {
    (point.x.div_euclid(PIXEL), point.y.div_euclid(PIXEL))
}

#[derive(Default)]
pub(super) struct Camera {
    hero: Option<Point>,
    /// How far the camera trails the hero, in pixels. It is rounded separately from the hero's position, so that a
    /// walking hero does not jitter on screen.
    lag: (f32, f32),
    top_left: (i32, i32),
}

impl Camera {
    /// Returns the top left of the view, in art pixels.
    pub fn top_left(&self) -> (i32, i32) {
        self.top_left
    }

    pub fn to_screen(&self, (x, y): (i32, i32)) -> (i32, i32) {
        (2 * (x - self.top_left.0), 2 * (y - self.top_left.1))
    }

    pub fn follow(&mut self, hero: Point, shake: (i32, i32), elapsed_ms: u32, replica: &Replica) {
        let moved = hero - self.hero.replace(hero).unwrap_or(hero);
        // After a long jump, such as spectating another teammate, the camera cuts instead of panning.
        let moved = if moved.within(Point::default(), 8 * TILE) { moved } else { Point::default() };
        let ease = |lag: f32, moved: i32| (lag + moved as f32 / PIXEL as f32) * EASE_MS / (EASE_MS + elapsed_ms as f32);
        self.lag = (ease(self.lag.0, moved.x), ease(self.lag.1, moved.y));
        let ((x, y), size) = (to_pixels(hero), replica.terrain().size());
        // Darkness hides a dungeon's edge. In town the camera is clamped to keep the edge out of view.
        let clamp_to_map = |at: i32, tiles: u8, view: i32| match replica.zone().dark {
            true => at - view / 2,
            false => (at - view / 2).min(i32::from(tiles) * TILE_PIXELS - view).max(0),
        };
        self.top_left = (
            clamp_to_map(x - self.lag.0 as i32, size.0, VIEW.0) + shake.0,
            clamp_to_map(y - FOCUS_HEIGHT_PIXELS - self.lag.1 as i32, size.1, VIEW.1) + shake.1,
        );
    }
}
