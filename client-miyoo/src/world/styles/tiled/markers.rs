//! Draws the markers that are not entities: the team's pings, and the shrinking ring as a circle of flames.

use std::f32::consts::TAU;

use protocol::PIXEL;

use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Layer, Primitive, WorldDrawList, to_pixels};
use crate::world::landmarks::ping_art;
use crate::world::view::{Ring, WorldView};

/// The distance along the ring between two neighbouring flames.
const FLAME_SPACING_PIXELS: f32 = 13.0;
/// How many flames are drawn to each side of the ring's nearest point to the hero. This is more than fit on screen.
const FLAMES_PER_SIDE: i32 = 22;
/// How far each flame's animation is ahead of its neighbour's.
const FLAME_OFFSET_MS: u32 = 170;

pub(super) fn draw(world: &mut WorldDrawList, view: &WorldView, atlas: &Atlas) {
    for ping in view.pings {
        let (x, y) = to_pixels(ping.at.centre());
        world.push(Layer::Decals, (x, y), Primitive::sprite(atlas.sprite("ping.ring").frame_at(view.now_ms)));
        world.push(Layer::Air, (x, y - 2), Primitive::sprite(atlas.sprite(ping_art(ping.kind)).frame_at(view.now_ms)));
    }
    if let Some(ring) = view.ring {
        draw_ring(world, ring, view, atlas);
    }
}

fn draw_ring(world: &mut WorldDrawList, ring: Ring, view: &WorldView, atlas: &Atlas) {
    let flame = atlas.sprite("fx.gloom");
    let centre = to_pixels(ring.centre);
    let hero = to_pixels(view.hero);
    let radius = (ring.radius / PIXEL) as f32;
    let flames = ((TAU * radius / FLAME_SPACING_PIXELS) as i32).max(1);
    let angle_step = TAU / flames as f32;
    let nearest = (((hero.1 - centre.1) as f32).atan2((hero.0 - centre.0) as f32) / angle_step) as i32;
    for nth in (nearest - FLAMES_PER_SIDE..).take(flames.min(2 * FLAMES_PER_SIDE) as usize) {
        let (sin, cos) = (nth as f32 * angle_step).sin_cos();
        let frame = flame.frame_at(view.now_ms.wrapping_add(FLAME_OFFSET_MS * nth.rem_euclid(flames) as u32));
        let at = (centre.0 + (radius * cos) as i32, centre.1 + (radius * sin) as i32);
        world.push(Layer::Standing, at, Primitive::sprite(frame));
    }
}
