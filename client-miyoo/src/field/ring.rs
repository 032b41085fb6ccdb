//! Draws the edge of an arena contest's shrinking ring as a circle of flames.

use protocol::{Point, Replica};

use super::camera::pixel;
use crate::art::Atlas;
use crate::scene::{Layer, Look, Style, TILE_PIXELS, World};

/// The distance between two flames.
const SPACING: f32 = 13.0;
/// The flames drawn to each side of the hero, which is more than fit on screen.
const REACH: i32 = 22;

pub(super) fn draw(world: &mut World, replica: &Replica, hero: Point, atlas: &Atlas, now: u32) {
    let contest = replica.status().run.as_ref().and_then(|run| run.contest);
    let Some((middle, tiles)) = contest.and_then(|contest| contest.goal.zip(contest.ring)) else { return };
    let (middle, hero, flame) = (pixel(middle.centre()), pixel(hero), atlas.sprite("fx.gloom"));
    let radius = (i32::from(tiles) * TILE_PIXELS) as f32;
    let flames = ((std::f32::consts::TAU * radius / SPACING) as i32).max(1);
    let turn = std::f32::consts::TAU / flames as f32;
    let nearest = (((hero.1 - middle.1) as f32).atan2((hero.0 - middle.0) as f32) / turn) as i32;
    for nth in (nearest - REACH..).take(flames.min(2 * REACH) as usize) {
        let (sin, cos) = (nth as f32 * turn).sin_cos();
        let frame = flame.at(now.wrapping_add(170 * nth.rem_euclid(flames) as u32));
        let at = (middle.0 + (radius * cos) as i32, middle.1 + (radius * sin) as i32);
        world.stamp(Layer::Standing, at, Look::Sprite(frame, Style::default()));
    }
}
