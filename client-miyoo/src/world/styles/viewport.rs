//! `Viewport`: the rectangle of the ground that a frame draws, and its scale.

use protocol::{PIXEL, Point, Tile};

use crate::gfx::draw_list::{Placement, Scale, Shading, VIEW, WorldDrawList};
use crate::world::view::{TileRect, WorldView};

/// How far above its target's feet the camera aims, in pixels of art: the height of a hero's chest.
pub(super) const FOCUS_HEIGHT_PIXELS: i32 = 8;

#[derive(Clone, Copy)]
pub(super) struct Viewport {
    pub scale: Scale,
    /// The top left and the size, in pixels at `scale`.
    pub top_left: (i32, i32),
    pub size: (i32, i32),
}

impl Viewport {
    /// Creates a viewport of the canvas's size.
    pub fn new(scale: Scale) -> Self {
        Self { scale, top_left: (0, 0), size: VIEW }
    }

    /// Centres the viewport on the camera's aim.
    pub fn follow(&mut self, view: &WorldView) {
        // Fog hides a dungeon's edge. Without fog, the camera is clamped to keep the edge out of view.
        let start = |centre: i32, length: i32, map_tiles: u8| {
            let (start, spare) = (centre - length / 2, i32::from(map_tiles) * self.scale.tile_pixels() - length);
            match spare {
                _ if view.has_fog => start,
                0.. => start.clamp(0, spare),
                _ => spare / 2,
            }
        };
        let (x, y) = self.scale.to_pixels(view.camera.target());
        let (shake_x, shake_y) = self.scale.to_pixels(view.camera.shake());
        let (columns, rows) = view.terrain.size();
        let lag = view.camera.lag();
        let [lag_x, lag_y] = [lag.x, lag.y].map(|lag| self.scale.apply(lag) / PIXEL);
        self.top_left = (
            start(x - lag_x, self.size.0, columns) + shake_x,
            start(y - self.scale.apply(FOCUS_HEIGHT_PIXELS) - lag_y, self.size.1, rows) + shake_y,
        );
    }

    /// Sets up a draw list to draw this part of the ground.
    pub fn begin(&self, world: &mut WorldDrawList, view: &WorldView, shading: Shading) {
        world.camera = self.top_left;
        world.ground_size = self.size;
        world.tile_pixels = self.scale.tile_pixels();
        world.shading = shading;
        world.ambient = view.ambient;
    }

    #[inline]
    pub fn place(&self, point: Point) -> Placement {
        Placement::on_ground(self.scale.to_pixels(point), self.scale)
    }

    /// Returns the placement of a tile's top left corner.
    #[inline]
    pub fn place_tile(&self, tile: Tile) -> Placement {
        let side = self.scale.tile_pixels();
        Placement::on_ground((tile.x * side, tile.y * side), self.scale)
    }

    /// Returns whether a point is in the viewport, or at most `margin` world units outside it on each axis.
    #[inline]
    pub fn is_near(&self, point: Point, margin: i32) -> bool {
        let ((x, y), margin) = (self.scale.to_pixels(point), self.scale.apply(margin / PIXEL));
        let is_near = |offset: i32, length: i32| (-margin..=length + margin).contains(&offset);
        is_near(x - self.top_left.0, self.size.0) && is_near(y - self.top_left.1, self.size.1)
    }

    /// Returns the screen position of a point at a height, if the viewport is shown as it is.
    pub fn to_screen(self, point: Point, height: i32) -> (i32, i32) {
        let at = self.place(point).lifted(height / PIXEL);
        (2 * (at.x - self.top_left.0), 2 * (at.y - self.top_left.1))
    }

    /// Returns the tiles that the viewport overlaps.
    pub fn tiles(&self) -> TileRect {
        let side = self.scale.tile_pixels();
        let along = |start: i32, length: i32| start.div_euclid(side)..(start + length - 1).div_euclid(side) + 1;
        TileRect { columns: along(self.top_left.0, self.size.0), rows: along(self.top_left.1, self.size.1) }
    }
}
