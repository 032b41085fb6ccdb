//! Draws the edge of an arena contest's shrinking ring as a circle of flames.

use protocol::{Point, Replica};

use super::camera::to_pixels;
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Layer, Primitive, SpriteStyle, TILE_PIXELS, WorldDrawList};

/// The distance between two flames.
const FLAME_SPACING_PIXELS: f32 = 13.0;
/// The flames drawn to each side of the hero, which is more than fit on screen.
const FLAMES_PER_SIDE: i32 = 22;

pub(super) fn draw(world: &mut WorldDrawList, replica: &Replica, hero: Point, atlas: &Atlas, now_ms: u32) {
    let contest = replica.status().run.as_ref().and_then(|run| run.contest);
    let Some((centre, tiles)) = contest.and_then(|contest| contest.goal.zip(contest.ring_radius)) else { return };
    let (centre, hero, flame) = (to_pixels(centre.centre()), to_pixels(hero), atlas.sprite("fx.gloom"));
    let radius = (i32::from(tiles) * TILE_PIXELS) as f32;
    let flames = ((std::f32::consts::TAU * radius / FLAME_SPACING_PIXELS) as i32).max(1);
    let angle_step = std::f32::consts::TAU / flames as f32;
    let nearest = (((hero.1 - centre.1) as f32).atan2((hero.0 - centre.0) as f32) / angle_step) as i32;
    for nth in (nearest - FLAMES_PER_SIDE..).take(flames.min(2 * FLAMES_PER_SIDE) as usize) {
        let (sin, cos) = (nth as f32 * angle_step).sin_cos();
        let frame = flame.at(now_ms.wrapping_add(170 * nth.rem_euclid(flames) as u32));
        let at = (centre.0 + (radius * cos) as i32, centre.1 + (radius * sin) as i32);
        world.push(Layer::Standing, at, Primitive::Sprite(frame, SpriteStyle::default()));
    }
}
