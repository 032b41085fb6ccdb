//! `RaisedCamera`: the geometry of one raised style.

use protocol::{Point, Tile};

use crate::gfx::draw_list::{GroundLine, Scale, WorldDrawList};
use crate::saves::Zoom;
use crate::world::styles::sprites::Projection;
use crate::world::styles::viewport::Viewport;
use crate::world::view::Camera;

pub(in crate::world::styles) trait RaisedCamera: Projection {
    /// The height of a whole wall, in world units.
    const WALL_HEIGHT: i32;

    fn follow(&mut self, camera: &Camera);

    /// Returns the part of the ground that is on screen, with the walls that rise into view.
    fn viewport(&self) -> Viewport;

    /// Returns the line across the viewport that a row of the canvas shows, if it shows the ground.
    fn ground_line(&self, row: i32) -> Option<GroundLine>;

    /// Returns the canvas position of the point `height` world units above `point`.
    fn to_canvas(&self, point: Point, height: i32) -> (f32, f32);

    /// Returns the point of the ground that the top of a whole wall at `point` hides.
    fn behind_wall(&self, point: Point) -> Point;

    /// Returns the depth of the wall on a tile, among the depths of sprites.
    fn wall_depth(&self, tile: Tile) -> i32;

    /// Thickens the draw list's fog with distance, if the camera has distance.
    fn add_haze(&self, _world: &mut WorldDrawList) {}
}

/// Returns the scale of the sprite of a hero on whom the camera is centred.
pub(super) fn sprite_scale(zoom: Zoom) -> Scale {
    Scale::of_tile(zoom.pick([12, 16, 24]))
}

/// Converts pixels to the fixed point of a [`GroundLine`].
pub(super) fn to_fixed(pixels: [f32; 2]) -> [i32; 2] {
    pixels.map(|pixels| (pixels * 65536.0) as i32)
}
