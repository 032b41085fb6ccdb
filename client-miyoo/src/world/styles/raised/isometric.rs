//! The isometric camera, which looks north-west. A tile is a diamond twice as wide as it is high.
//!
//! A point at `x` and `y` is drawn `x - y` across the screen and `(x + y) / 2` down it.

use std::ops::Range;

use kernels::RUN;
use protocol::{PIXEL, Point, TILE, Tile};

use super::camera::{RaisedCamera, sprite_scale, to_fixed};
use crate::gfx::draw_list::{GroundLine, Placement, Scale, VIEW};
use crate::saves::Zoom;
use crate::world::styles::sprites::Projection;
use crate::world::styles::viewport::{FOCUS_HEIGHT_PIXELS, Viewport};
use crate::world::view::Camera;

pub(in crate::world::styles) struct Isometric {
    scale: Scale,
    /// The canvas's top left, in pixels from where the map's first corner is drawn.
    top_left: (i32, i32),
    viewport: Viewport,
    /// The sum of the camera target's coordinates, from which depths are measured.
    focus_depth: i32,
}

impl Isometric {
    pub fn new(zoom: Zoom) -> Self {
        let scale = sprite_scale(zoom);
        Self { scale, top_left: (0, 0), viewport: Viewport::new(scale.min(Scale::ONE)), focus_depth: 0 }
    }

    /// Returns where a point or an offset is drawn, in pixels from where the map's first corner is.
    #[inline]
    fn to_pixels(&self, point: Point) -> (i32, i32) {
        self.scale.to_pixels(Point::new(point.x - point.y, (point.x + point.y) >> 1))
    }

    /// Returns the pixel of the ground under a position on the canvas.
    fn ground_at(&self, x: f32, y: f32) -> [f32; 2] {
        let (across, down) = ((x + self.top_left.0 as f32) / 2.0, y + self.top_left.1 as f32);
        [down + across, down - across].map(|at| at * self.ground_per_canvas_pixel())
    }

    fn ground_per_canvas_pixel(&self) -> f32 {
        f32::from(self.viewport.scale.0) / f32::from(self.scale.0)
    }

    /// Returns the lowest row of the canvas on which a wall's foot can be while its top is on screen.
    fn last_wall_row(&self) -> i32 {
        VIEW.1 + self.scale.apply(Self::WALL_HEIGHT / PIXEL)
    }

    fn depth(&self, point: Point) -> i32 {
        (point.x + point.y - self.focus_depth) / PIXEL
    }
}

impl Projection for Isometric {
    fn stand(&self, point: Point, on_ground: Placement) -> Placement {
        let (x, y) = self.to_pixels(point);
        let (x, y) = (x - self.top_left.0, y - self.top_left.1);
        Placement { x, y, depth: self.depth(point), scale: self.scale, ..on_ground }
    }

    fn columns_in_view(&self, row: i32) -> Range<i32> {
        let (side, (left, top)) = (self.scale.tile_pixels(), self.top_left);
        let first = (left.div_euclid(side) + row).max((2 * top).div_euclid(side) - row - 1);
        let last_by_width = (left + VIEW.0).div_euclid(side) + row + 1;
        first..last_by_width.min((2 * (top + self.last_wall_row())).div_euclid(side) - row) + 1
    }

    fn is_diagonal(&self) -> bool {
        true
    }
}

impl RaisedCamera for Isometric {
    const WALL_HEIGHT: i32 = 24 * PIXEL;

    fn follow(&mut self, camera: &Camera) {
        let (target, lag) = (self.to_pixels(camera.target()), camera.lag());
        let (shake_x, shake_y) = self.scale.to_pixels(camera.shake());
        let [lag_x, lag_y] = [lag.x - lag.y, (lag.x + lag.y) / 2].map(|lag| self.scale.apply(lag) / PIXEL);
        self.top_left = (
            target.0 - lag_x + shake_x - VIEW.0 / 2,
            target.1 - lag_y + shake_y - VIEW.1 / 2 - self.scale.apply(FOCUS_HEIGHT_PIXELS),
        );
        self.focus_depth = camera.target().x + camera.target().y;

        // A wall's top is read from the ground, so the viewport holds the whole of each tile that is partly in view.
        let margin = self.viewport.scale.tile_pixels();
        let (west, north) = (self.ground_at(0.0, 0.0)[0], self.ground_at(VIEW.0 as f32, 0.0)[1]);
        let side = ((VIEW.0 / 2 + self.last_wall_row()) as f32 * self.ground_per_canvas_pixel()) as i32 + 2 * margin;
        self.viewport.top_left = (west as i32 - margin, north as i32 - margin);
        self.viewport.size = ((side as usize).next_multiple_of(RUN) as i32, side);
    }

    fn viewport(&self) -> Viewport {
        self.viewport
    }

    fn ground_line(&self, row: i32) -> Option<GroundLine> {
        // From this point of each canvas pixel, every pixel of the ground is read exactly once. From the centre, half
        // would be read twice and half never, and thin lines would break up.
        let ([x, y], (left, top)) = (self.ground_at(0.0, row as f32 + 0.75), self.viewport.top_left);
        let ratio = self.ground_per_canvas_pixel();
        Some(GroundLine {
            start: to_fixed([x - left as f32, y - top as f32]),
            step: to_fixed([ratio / 2.0, -ratio / 2.0]),
            smoothing: (self.scale != self.viewport.scale).then(|| to_fixed([ratio / 4.0, ratio / 4.0])),
        })
    }

    fn to_canvas(&self, point: Point, height: i32) -> (f32, f32) {
        let pixels_per_unit = self.scale.as_f32() / PIXEL as f32;
        (
            (point.x - point.y) as f32 * pixels_per_unit - self.top_left.0 as f32,
            ((point.x + point.y) / 2 - height) as f32 * pixels_per_unit - self.top_left.1 as f32,
        )
    }

    fn behind_wall(&self, point: Point) -> Point {
        point - Point::new(Self::WALL_HEIGHT, Self::WALL_HEIGHT)
    }

    /// A wall sorts by a point near its far corner, so that it covers no sprite that stands beside it.
    fn wall_depth(&self, tile: Tile) -> i32 {
        self.depth(tile.centre() - Point::new(TILE / 4, TILE / 4))
    }
}
