//! The 3D camera, which looks north and down at its focus in true perspective.
//!
//! Offsets from the focus are in pixels of art. A point's *distance* is measured along the camera's axis, and the point
//! is magnified by `FOCAL_LENGTH / distance`.

use std::ops::Range;

use kernels::RUN;
use protocol::{PIXEL, Point, TILE, Tile};

use super::camera::{RaisedCamera, sprite_scale, to_fixed};
use crate::gfx::draw_list::{GroundLine, MAX_GROUND_SIDE, Placement, Scale, TILE_PIXELS, VIEW, WorldDrawList};
use crate::saves::Zoom;
use crate::world::styles::sprites::Projection;
use crate::world::styles::viewport::{FOCUS_HEIGHT_PIXELS, Viewport};
use crate::world::view::Camera;

/// The sine and cosine of the camera's pitch, which is 42 degrees below the horizon.
const PITCH_SIN: f32 = 0.6691;
const PITCH_COS: f32 = 0.7431;
/// In pixels of the canvas. It gives a vertical field of view of 50 degrees.
const FOCAL_LENGTH: f32 = 260.0;
/// The position of the focus on the canvas.
const CENTRE: (f32, f32) = ((VIEW.0 / 2) as f32, (VIEW.1 / 2 + FOCUS_HEIGHT_PIXELS) as f32);
/// A point is never drawn as nearer than this, so that one behind the camera stays far off screen.
const MIN_DISTANCE: f32 = FOCAL_LENGTH / 3.0;
/// How far north of the focus the ground fades to black, in pixels of the viewport. It is beyond the hero's sight, and
/// the screen's width there just fits the widest viewport.
const FAR_PLANE: f32 = 240.0;
/// The depths that one row of tiles spans. Within a row, walls come first, from the outside in, and then sprites.
const DEPTHS_PER_ROW: i32 = 128;
const WALL_DEPTHS: i32 = 64;

pub(in crate::world::styles) struct Perspective {
    /// The distance from the camera to its focus.
    distance: f32,
    focus: Point,
    viewport: Viewport,
}

impl Perspective {
    pub fn new(zoom: Zoom) -> Self {
        let scale = sprite_scale(zoom);
        let viewport = Viewport::new(scale.min(Scale::ONE));
        Self { distance: FOCAL_LENGTH / scale.as_f32(), focus: Point::default(), viewport }
    }

    /// Returns the magnification of a point at an offset south and up from the focus.
    #[inline]
    fn magnification(&self, south: f32, up: f32) -> f32 {
        FOCAL_LENGTH / (self.distance - south * PITCH_COS - up * PITCH_SIN).max(MIN_DISTANCE)
    }

    /// Returns how far south of the focus the ground at a height on the canvas is.
    fn south_at(&self, y: f32) -> f32 {
        let down = y - CENTRE.1;
        down * self.distance / (FOCAL_LENGTH * PITCH_SIN + down * PITCH_COS)
    }

    /// Returns the offset south of the focus, which is negative, beyond which nothing is drawn.
    fn far_plane(&self) -> f32 {
        -FAR_PLANE / self.viewport.scale.as_f32()
    }

    /// Returns how far the screen's sides are east and west of the focus, at an offset south of it.
    fn half_width(&self, south: f32) -> f32 {
        CENTRE.0 / self.magnification(south, 0.0)
    }

    /// Returns the pixel of the ground at an offset east and south of the focus.
    fn ground_at(&self, east: f32, south: f32) -> [f32; 2] {
        let pixels = |focus: i32, offset: f32| (focus as f32 / PIXEL as f32 + offset) * self.viewport.scale.as_f32();
        [pixels(self.focus.x, east), pixels(self.focus.y, south)]
    }

    fn row_depth(&self, row: i32) -> i32 {
        (row - self.focus.tile().y) * DEPTHS_PER_ROW
    }
}

impl Projection for Perspective {
    fn stand(&self, point: Point, on_ground: Placement) -> Placement {
        let (x, y) = self.to_canvas(point, 0);
        let magnification = self.magnification((point.y - self.focus.y) as f32 / PIXEL as f32, 0.0);
        let within_row = point.y.rem_euclid(TILE) * (DEPTHS_PER_ROW - WALL_DEPTHS) / TILE;
        Placement {
            x: (x + 0.5) as i32,
            y: (y + 0.5) as i32,
            depth: self.row_depth(point.tile().y) + WALL_DEPTHS + within_row,
            scale: Scale((magnification * f32::from(Scale::ONE.0) + 0.5) as u8),
            ..on_ground
        }
    }

    fn columns_in_view(&self, row: i32) -> Range<i32> {
        let half_width = self.half_width((row * TILE - self.focus.y) as f32 / PIXEL as f32) as i32 * PIXEL + PIXEL;
        (self.focus.x - half_width).div_euclid(TILE)..(self.focus.x + half_width).div_euclid(TILE) + 1
    }

    fn is_diagonal(&self) -> bool {
        false
    }
}

impl RaisedCamera for Perspective {
    const WALL_HEIGHT: i32 = 30 * PIXEL;

    fn follow(&mut self, camera: &Camera) {
        self.focus = camera.target() - camera.lag() + camera.shake();
        // A wall's top is read from the ground, so the viewport holds the whole of each tile that is partly in view,
        // and the nearest walls that rise into view.
        let north = (self.south_at(0.0) - TILE_PIXELS as f32).max(self.far_plane());
        let south = self.south_at(VIEW.1 as f32) + 2.0 * TILE_PIXELS as f32;
        let ([centre, top], [_, bottom]) = (self.ground_at(0.0, north), self.ground_at(0.0, south));
        let needed = 2.0 * (self.half_width(north) + TILE_PIXELS as f32) * self.viewport.scale.as_f32();
        let width = ((needed as usize).next_multiple_of(RUN) as i32).min(MAX_GROUND_SIDE);
        self.viewport.top_left = (centre as i32 - width / 2, top as i32);
        self.viewport.size = (width, (bottom - top) as i32);
    }

    fn viewport(&self) -> Viewport {
        self.viewport
    }

    fn ground_line(&self, row: i32) -> Option<GroundLine> {
        let [upper, lower] = [0.25, 0.75].map(|offset| self.south_at(row as f32 + offset));
        let (south, scale) = ((upper + lower) / 2.0, self.viewport.scale.as_f32());
        let step = 1.0 / self.magnification(south, 0.0);
        let ([x, y], (left, top)) = (self.ground_at((0.5 - CENTRE.0) * step, south), self.viewport.top_left);
        (upper >= self.far_plane()).then(|| GroundLine {
            start: to_fixed([x - left as f32, y - top as f32]),
            step: to_fixed([step * scale, 0.0]),
            smoothing: Some(to_fixed([step * scale / 4.0, (lower - upper) * scale / 2.0])),
        })
    }

    #[inline]
    fn to_canvas(&self, point: Point, height: i32) -> (f32, f32) {
        let offset = point - self.focus;
        let [east, south, up] = [offset.x, offset.y, height].map(|length| length as f32 / PIXEL as f32);
        let magnification = self.magnification(south, up);
        (CENTRE.0 + east * magnification, CENTRE.1 + (south * PITCH_SIN - up * PITCH_COS) * magnification)
    }

    fn behind_wall(&self, point: Point) -> Point {
        let [eye_south, eye_height] = [PITCH_COS, PITCH_SIN].map(|share| (self.distance * share) as i32 * PIXEL);
        let from_eye = point - self.focus - Point::new(0, eye_south);
        let beyond = |length: i32| length * Self::WALL_HEIGHT / (eye_height - Self::WALL_HEIGHT);
        point + Point::new(beyond(from_eye.x), beyond(from_eye.y))
    }

    fn wall_depth(&self, tile: Tile) -> i32 {
        self.row_depth(tile.y) + (WALL_DEPTHS - 1 - (tile.x - self.focus.tile().x).abs()).max(0)
    }

    fn add_haze(&self, world: &mut WorldDrawList) {
        let ((_, top), (_, rows)) = (world.top_left_tile(), world.ground_tiles());
        // Fog is interpolated between corners, so it must be black a whole tile before the far plane.
        let black_at = self.far_plane() + TILE_PIXELS as f32;
        for (row, corners) in (top..).zip(&mut world.fog[..=rows]) {
            let share = ((row * TILE - self.focus.y) as f32 / PIXEL as f32 / black_at).clamp(0.0, 1.0);
            let kept = (256.0 * (1.0 - (share * share) * (share * share))) as u16;
            *corners = corners.map(|fog| ((u16::from(fog) * kept) >> 8) as u8);
        }
    }
}
