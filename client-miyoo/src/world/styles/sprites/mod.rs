//! The world as tiles and sprites. The tiled, isometric and 3D styles all draw it with this, and differ in their
//! [`Placer`] and their walls.

mod effects;
mod entities;
mod markers;
mod placer;
mod props;
mod sprite_sets;
mod tiles;
mod weapons;

use std::rc::Rc;

use protocol::{Archetype, ArchetypeId, Role, TILE, Terrain, Thing, Tile, Visibility};

use self::entities::EntityDrawer;
pub(super) use self::placer::{Placer, Projection};
use self::props::Props;
use self::sprite_sets::SpriteSetCache;
use self::tiles::Tileset;
pub(super) use self::tiles::WallArt;
use super::lighting;
use crate::gfx::atlas::{Atlas, FrameId};
use crate::gfx::draw_list::WorldDrawList;
use crate::gfx::effects::{OneShotSprites, draw_particles};
use crate::world::view::WorldView;

/// How far outside the viewport an entity can be and still be drawn, in world units. A telegraph, a chain or a light
/// that starts this far away can reach into the viewport.
const CULL_MARGIN: i32 = 10 * TILE;
/// The same margin for an actor, which may be a tall boss.
const ACTOR_CULL_MARGIN: i32 = 6 * TILE;

pub(super) struct SpriteScene {
    atlas: Rc<Atlas>,
    wall_art: WallArt,
    tileset: Tileset,
    props: Props,
    sprite_sets: SpriteSetCache,
    one_shots: OneShotSprites,
}

impl SpriteScene {
    pub fn new(atlas: Rc<Atlas>, wall_art: WallArt) -> Self {
        Self {
            atlas,
            wall_art,
            tileset: Tileset::default(),
            props: Props::default(),
            sprite_sets: SpriteSetCache::default(),
            one_shots: OneShotSprites::default(),
        }
    }

    pub fn enter_zone(&mut self, terrain: &Terrain) {
        *self = Self {
            tileset: Tileset::new(terrain, &self.atlas, self.wall_art),
            props: Props::new(terrain, &self.atlas),
            ..Self::new(self.atlas.clone(), self.wall_art)
        };
    }

    pub fn load_archetype(&mut self, id: ArchetypeId, archetype: &Archetype) {
        self.sprite_sets.load(id, archetype, &self.atlas);
    }

    pub fn update(&mut self, view: &WorldView, placer: &Placer) {
        self.tileset.update(view.terrain, &placer.viewport.tiles());
        self.one_shots.remove_finished(view.now_ms);
        for &effect in view.new_effects {
            effects::spawn(&mut self.one_shots, effect, view, placer, &self.atlas);
        }
    }

    /// Draws everything but any raised walls, after the fog. A prop on a wall is drawn if `is_wall_whole` for its tile.
    pub fn draw(
        &self,
        view: &WorldView,
        world: &mut WorldDrawList,
        placer: &Placer,
        is_wall_whole: impl Fn(Tile) -> bool,
    ) {
        let (atlas, viewport) = (&*self.atlas, &placer.viewport);
        self.tileset.draw(world, view, placer);
        self.props.draw(world, view, placer, atlas, is_wall_whole);
        lighting::add_fixed_lights(world, viewport, view);
        for entity in view.entities() {
            let is_actor = matches!(entity.archetype.role, Role::Hero | Role::Enemy { .. });
            if let Role::CaveIn(_) = entity.archetype.role {
                markers::draw_cave_in(world, &entity, view, placer, atlas);
            } else if viewport.is_near(entity.thing.position, if is_actor { ACTOR_CULL_MARGIN } else { CULL_MARGIN })
                && let Some(sprite_set) = self.sprite_sets.get(entity.thing.archetype)
            {
                for light in entity.lights() {
                    lighting::add_light(world, viewport, light, view.now_ms);
                }
                let Thing { position, .. } = entity.thing;
                let is_item = matches!(entity.archetype.role, Role::Loot(_) | Role::Pickup);
                if is_actor || is_item && view.visibility.get(position.tile()) == Visibility::Visible {
                    lighting::thin_fog_around(world, position);
                }
                EntityDrawer::new(entity, sprite_set, placer, atlas, view.now_ms).draw(world);
            }
        }
        markers::draw_pets(world, view, placer, atlas);
        markers::draw_pings_and_ring(world, view, placer, atlas);
        self.one_shots.draw(world, view.hero, view.now_ms, |point| placer.upright(point));
        draw_particles(world, view.particles, |point| placer.upright(point));
    }

    /// Returns the frame of the face of the wall on `tile`, or `None` if the tile is not a known wall.
    pub fn wall_face(&self, view: &WorldView, tile: Tile) -> Option<FrameId> {
        self.tileset.wall_face(view, tile)
    }
}
