//! The tiled style: square tiles seen from above, and upright sprites.

mod cave_ins;
mod effects;
mod entities;
mod lighting;
mod markers;
mod sprites;
mod tiles;
mod weapons;

use std::rc::Rc;

use protocol::{Archetype, ArchetypeId, PIXEL, Point, Terrain};

use self::entities::EntityDrawer;
use self::sprites::SpriteSetCache;
use self::tiles::Tileset;
use super::Style;
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{TILE_PIXELS, VIEW, VIEW_TILES, WorldDrawList, to_pixels, to_screen};
use crate::gfx::effects::{OneShotSprites, draw_particles};
use crate::world::view::{TileRect, WorldView};

/// How far above its target's feet the camera aims: the height of a hero's chest.
const FOCUS_HEIGHT_PIXELS: i32 = 8;
/// How far outside the view an entity can be and still be drawn. A telegraph that starts this far away can reach into
/// the view.
const CULL_MARGIN_PIXELS: i32 = 160;

pub struct TiledStyle {
    atlas: Rc<Atlas>,
    tileset: Tileset,
    sprite_sets: SpriteSetCache,
    one_shots: OneShotSprites,
    /// The top left of the view, in world pixels.
    top_left: (i32, i32),
}

impl TiledStyle {
    pub fn new(atlas: Rc<Atlas>) -> Self {
        Self {
            atlas,
            tileset: Tileset::default(),
            sprite_sets: SpriteSetCache::default(),
            one_shots: OneShotSprites::default(),
            top_left: (0, 0),
        }
    }

    fn is_near_view(&self, point: Point) -> bool {
        let (x, y) = to_pixels(point);
        let is_near = |offset: i32, length: i32| (-CULL_MARGIN_PIXELS..=length + CULL_MARGIN_PIXELS).contains(&offset);
        is_near(x - self.top_left.0, VIEW.0) && is_near(y - self.top_left.1, VIEW.1)
    }
}

impl Style for TiledStyle {
    fn enter_zone(&mut self, terrain: &Terrain) {
        *self = Self { tileset: Tileset::new(terrain, &self.atlas), ..Self::new(self.atlas.clone()) };
    }

    fn load_archetype(&mut self, id: ArchetypeId, archetype: &Archetype) {
        self.sprite_sets.load(id, archetype, &self.atlas);
    }

    fn update(&mut self, view: &WorldView) {
        self.top_left = top_left(view);
        self.one_shots.remove_finished(view.now_ms);
        for &effect in view.new_effects {
            if let Some(one_shot) = effects::one_shot(effect, view, &self.atlas) {
                self.one_shots.spawn(one_shot);
            }
        }
    }

    fn draw(&self, view: &WorldView, world: &mut WorldDrawList) {
        let atlas = &*self.atlas;
        world.camera = self.top_left;
        world.ambient = Some(view.ambient);
        self.tileset.draw(world, view);
        for prop in view.scenery.iter().filter(|prop| self.is_near_view(prop.tile.centre())) {
            tiles::draw_scenery(world, prop, atlas, view.now_ms);
        }
        lighting::draw_fog(world, view);
        for entity in view.entities() {
            if let Some((area, progress)) = entity.cave_in() {
                cave_ins::draw(world, entity.thing.position, area, progress, view, atlas);
            } else if self.is_near_view(entity.thing.position)
                && let Some(sprite_set) = self.sprite_sets.get(entity.thing.archetype)
            {
                for light in entity.lights() {
                    lighting::add_light(world, light, view.now_ms);
                }
                EntityDrawer::new(entity, sprite_set, atlas, view.now_ms).draw(world);
            }
        }
        markers::draw(world, view, atlas);
        self.one_shots.draw(world, to_pixels(view.hero), view.now_ms);
        draw_particles(world, view.particles);
    }

    fn project(&self, point: Point, height: i32) -> (i32, i32) {
        to_screen(point, height, self.top_left)
    }

    fn tiles_in_view(&self) -> TileRect {
        let left = self.top_left.0.div_euclid(TILE_PIXELS);
        let top = self.top_left.1.div_euclid(TILE_PIXELS);
        TileRect { columns: left..left + VIEW_TILES.0 as i32, rows: top..top + VIEW_TILES.1 as i32 }
    }
}

/// Returns the top left of the view, in world pixels.
fn top_left(view: &WorldView) -> (i32, i32) {
    // Fog hides a dungeon's edge. Without fog, the camera is clamped to keep the edge out of view.
    let start = |centre: i32, length: i32, map_tiles: u8| {
        let start = centre - length / 2;
        if view.has_fog { start } else { start.min(i32::from(map_tiles) * TILE_PIXELS - length).max(0) }
    };
    let (x, y) = to_pixels(view.camera.target());
    let (shake_x, shake_y) = to_pixels(view.camera.shake());
    let (columns, rows) = view.terrain.size();
    let lag = view.camera.lag();
    (
        start(x - lag.x / PIXEL, VIEW.0, columns) + shake_x,
        start(y - FOCUS_HEIGHT_PIXELS - lag.y / PIXEL, VIEW.1, rows) + shake_y,
    )
}
