//! Draws what is not an entity's own sprite: pings, the shrinking ring, a cave-in's warning, and pets.

use protocol::{Angle, Tile};

use super::placer::Placer;
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Layer, Primitive, SpriteStyle, WorldDrawList};
use crate::world::landmarks::ping_art;
use crate::world::styles::{cave_ins, ring};
use crate::world::view::{Entity, WorldView};

/// Grit falls on a cracked tile once in this time.
const GRIT_INTERVAL_MS: u32 = 3000;
const PET_SHADOW_RADIUS_PIXELS: i32 = 4;

pub(super) fn draw_pings_and_ring(world: &mut WorldDrawList, view: &WorldView, placer: &Placer, atlas: &Atlas) {
    let sprite = |art, ms| Primitive::sprite(atlas.sprite(art).frame_at(ms));
    for ping in view.pings {
        let at = placer.upright(ping.at.centre());
        world.place(Layer::Underfoot, at, sprite("ping.ring", view.now_ms));
        world.place(Layer::Air, at.lifted(2), sprite(ping_art(ping.kind), view.now_ms));
    }
    ring::for_each_flame(view, |at, ms| world.place(Layer::Standing, placer.upright(at), sprite("fx.gloom", ms)));
}

/// Draws a cave-in's warning: cracks that spread over the floor, and grit that falls from the roof.
pub(super) fn draw_cave_in(
    world: &mut WorldDrawList,
    warning: &Entity,
    view: &WorldView,
    placer: &Placer,
    atlas: &Atlas,
) {
    let (crack, grit) = (atlas.sprite("cave_in_crack"), atlas.sprite("fx.grit"));
    cave_ins::for_each_crack(warning, &placer.viewport.tiles(), view, |tile: Tile, noise| {
        world.place(Layer::Floor, placer.viewport.place_tile(tile), Primitive::sprite(crack.nth(noise / 100)));
        let grit_ms = view.now_ms.wrapping_add(noise) % GRIT_INTERVAL_MS;
        if grit_ms < grit.duration_ms() {
            world.place(Layer::Air, placer.upright(tile.centre()), Primitive::sprite(grit.frame_at(grit_ms)));
        }
    });
}

pub(super) fn draw_pets(world: &mut WorldDrawList, view: &WorldView, placer: &Placer, atlas: &Atlas) {
    for (pet, art) in view.pets() {
        let sprite = atlas.find_suffixed(art, if pet.is_walking { "walk" } else { "idle" });
        let frame = sprite.unwrap_or_else(|| atlas.sprite(art)).frame_at(view.now_ms);
        let mirrored = placer.facing(pet.angle).difference(Angle::EAST) > 64;
        let at = placer.upright(pet.position);
        world.place(Layer::Underfoot, at, Primitive::Shadow { radius: PET_SHADOW_RADIUS_PIXELS });
        world.place(Layer::Standing, at, Primitive::Sprite(frame, SpriteStyle { mirrored, ..SpriteStyle::default() }));
    }
}
