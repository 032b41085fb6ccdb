//! The tiled style: square tiles seen from above, and upright sprites.

use std::rc::Rc;

use protocol::{Archetype, ArchetypeId, Point, Terrain};

use super::lighting;
use super::sprites::{Placer, SpriteScene, WallArt};
use super::style::Style;
use super::viewport::Viewport;
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Scale, Shading, WorldDrawList};
use crate::saves::Zoom;
use crate::world::view::{TileRect, WorldView};

pub(super) struct TiledStyle {
    scene: SpriteScene,
    viewport: Viewport,
}

impl TiledStyle {
    pub fn new(atlas: Rc<Atlas>, zoom: Zoom) -> Self {
        let scale = Scale::of_tile(zoom.pick([12, 16, 20]));
        Self { scene: SpriteScene::new(atlas, WallArt::FacesAndTops), viewport: Viewport::new(scale) }
    }
}

impl Style for TiledStyle {
    fn enter_zone(&mut self, terrain: &Terrain) {
        self.scene.enter_zone(terrain);
    }

    fn load_archetype(&mut self, id: ArchetypeId, archetype: &Archetype) {
        self.scene.load_archetype(id, archetype);
    }

    fn update(&mut self, view: &WorldView) {
        self.viewport.follow(view);
        self.scene.update(view, &Placer::flat(self.viewport));
    }

    fn draw(&self, view: &WorldView, world: &mut WorldDrawList) {
        self.viewport.begin(world, view, Shading::PerPixel);
        lighting::draw_fog(world, |tile| view.brightness(tile));
        self.scene.draw(view, world, &Placer::flat(self.viewport), |_| true);
    }

    fn project(&self, point: Point, height: i32) -> (i32, i32) {
        self.viewport.to_screen(point, height)
    }

    fn tiles_in_view(&self) -> TileRect {
        self.viewport.tiles()
    }
}
