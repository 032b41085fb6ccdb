//! The raised styles, isometric and 3D: the ground is warped by a camera, and walls and sprites stand on it.

mod camera;
mod isometric;
mod perspective;
mod walls;

use std::rc::Rc;

use protocol::{Archetype, ArchetypeId, PIXEL, Point, Terrain};

use self::camera::RaisedCamera;
pub(super) use self::isometric::Isometric;
pub(super) use self::perspective::Perspective;
use self::walls::Walls;
use super::lighting;
use super::sprites::{Placer, SpriteScene, WallArt};
use super::style::Style;
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Shading, VIEW, WorldDrawList};
use crate::world::view::{TileRect, WorldView};

pub(super) struct RaisedStyle<C> {
    scene: SpriteScene,
    walls: Walls,
    camera: C,
}

impl<C: RaisedCamera> RaisedStyle<C> {
    pub fn new(atlas: Rc<Atlas>, camera: C) -> Self {
        Self { scene: SpriteScene::new(atlas, WallArt::Tops), walls: Walls::default(), camera }
    }
}

impl<C: RaisedCamera> Style for RaisedStyle<C> {
    fn enter_zone(&mut self, terrain: &Terrain) {
        self.scene.enter_zone(terrain);
        self.walls = Walls::new(terrain);
    }

    fn load_archetype(&mut self, id: ArchetypeId, archetype: &Archetype) {
        self.scene.load_archetype(id, archetype);
    }

    fn update(&mut self, view: &WorldView) {
        self.camera.follow(&view.camera);
        self.scene.update(view, &Placer::raised(self.camera.viewport(), &self.camera));
        self.walls.update(view, &self.camera);
    }

    fn draw(&self, view: &WorldView, world: &mut WorldDrawList) {
        let viewport = self.camera.viewport();
        viewport.begin(world, view, Shading::Warped);
        world.ground_lines.extend((0..VIEW.1).map(|y| self.camera.ground_line(y)));
        let ((_, top), (_, rows)) = (world.top_left_tile(), world.ground_tiles());
        world.columns_in_view.extend((top..).take(rows).map(|row| self.camera.columns_in_view(row)));
        // The camera can see past the town's edge, which fades out as a dungeon's does.
        lighting::draw_fog(world, |tile| if view.terrain.index(tile).is_some() { view.brightness(tile) } else { 0 });
        self.camera.add_haze(world);
        self.walls.draw(world, view, &self.camera, &self.scene);
        self.scene.draw(view, world, &Placer::raised(viewport, &self.camera), |tile| self.walls.is_whole(view, tile));
    }

    fn project(&self, point: Point, height: i32) -> (i32, i32) {
        let at = Placer::raised(self.camera.viewport(), &self.camera).upright(point).lifted(height / PIXEL);
        (2 * at.x, 2 * at.y)
    }

    fn tiles_in_view(&self) -> TileRect {
        self.camera.viewport().tiles()
    }

    fn turn(&self) -> i32 {
        if self.camera.is_diagonal() { 32 } else { 0 }
    }
}
