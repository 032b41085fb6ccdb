//! Places the flames that mark the shrinking ring. Every style marks the same points.

use std::f32::consts::TAU;

use protocol::{PIXEL, Point};

use crate::world::view::WorldView;

/// The distance along the ring between two neighbouring flames, in world units.
const FLAME_SPACING: f32 = (13 * PIXEL) as f32;
/// How many flames there are to each side of the ring's nearest point to the hero. This is more than fit on screen.
const FLAMES_PER_SIDE: i32 = 40;
/// How far each flame's animation is ahead of its neighbour's.
const FLAME_OFFSET_MS: u32 = 170;

/// Calls `visit` with the position and the animation time of each flame near the hero, if there is a ring.
pub(super) fn for_each_flame(view: &WorldView, mut visit: impl FnMut(Point, u32)) {
    let Some(ring) = view.ring else { return };
    let (radius, to_hero) = (ring.radius as f32, view.hero - ring.centre);
    let flames = ((TAU * radius / FLAME_SPACING) as i32).max(1);
    let angle_step = TAU / flames as f32;
    let nearest = ((to_hero.y as f32).atan2(to_hero.x as f32) / angle_step) as i32;
    for nth in (nearest - FLAMES_PER_SIDE..).take(flames.min(2 * FLAMES_PER_SIDE) as usize) {
        let (sin, cos) = (nth as f32 * angle_step).sin_cos();
        let at = ring.centre + Point::new((radius * cos) as i32, (radius * sin) as i32);
        visit(at, view.now_ms.wrapping_add(FLAME_OFFSET_MS * nth.rem_euclid(flames) as u32));
    }
}
