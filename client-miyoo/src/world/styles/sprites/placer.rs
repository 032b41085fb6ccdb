//! `Placer`: decides where on the canvas a sprite is drawn, for a flat style or through a raised one's `Projection`.

use std::ops::Range;

use protocol::{Angle, PIXEL, Point, TILE};

use crate::gfx::draw_list::{Layer, Placement};
use crate::world::styles::viewport::Viewport;

/// What sprites need to know of a raised style's camera.
pub(in crate::world::styles) trait Projection {
    /// Returns the placement on the canvas of a sprite that stands at `point`, given its placement on the ground.
    fn stand(&self, point: Point, on_ground: Placement) -> Placement;

    /// Returns the tiles of a row that are on screen, or whose walls are.
    fn columns_in_view(&self, row: i32) -> Range<i32>;

    /// Returns whether the view is from the south-east, so that a line from west to east slants down the screen.
    fn is_diagonal(&self) -> bool;
}

pub(in crate::world::styles) struct Placer<'a> {
    pub viewport: Viewport,
    projection: Option<&'a dyn Projection>,
    pub is_diagonal: bool,
}

impl<'a> Placer<'a> {
    pub fn flat(viewport: Viewport) -> Self {
        Self { viewport, projection: None, is_diagonal: false }
    }

    pub fn raised(viewport: Viewport, projection: &'a dyn Projection) -> Self {
        Self { viewport, projection: Some(projection), is_diagonal: projection.is_diagonal() }
    }

    /// Returns the placement of a sprite that stands at `point`, for the layers that are not on the ground.
    #[inline]
    pub fn upright(&self, point: Point) -> Placement {
        let on_ground = self.viewport.place(point);
        self.projection.map_or(on_ground, |projection| projection.stand(point, on_ground))
    }

    pub fn on_layer(&self, layer: Layer, point: Point) -> Placement {
        if layer.is_on_ground() { self.viewport.place(point) } else { self.upright(point) }
    }

    /// Returns the point that is as far towards the camera from `point` as `pixels` south is in a view from the south.
    pub fn towards_camera(&self, point: Point, pixels: i32) -> Point {
        let distance = pixels * PIXEL;
        point + if self.is_diagonal { Point::new(distance / 2, distance / 2) } else { Point::new(0, distance) }
    }

    /// Returns the direction in which an actor that faces along `angle` is drawn facing.
    #[inline]
    pub fn facing(&self, angle: Angle) -> Angle {
        if self.is_diagonal { angle.turned(32) } else { angle }
    }

    /// Returns the direction on the screen of a line that runs along `angle` on the ground.
    pub fn heading(&self, angle: Angle) -> Angle {
        if !self.is_diagonal {
            return angle;
        }
        let Point { x, y } = angle.vector(TILE);
        Point::default().angle_to(Point::new(2 * (x - y), x + y))
    }

    /// Returns those of `columns` that are on screen in a row of tiles.
    pub fn columns_in_view(&self, columns: &Range<i32>, row: i32) -> Range<i32> {
        let Some(in_view) = self.projection.map(|projection| projection.columns_in_view(row)) else {
            return columns.clone();
        };
        let start = in_view.start.clamp(columns.start, columns.end);
        start..in_view.end.clamp(start, columns.end)
    }
}
