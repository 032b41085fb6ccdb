//! Writes the view's lights and fog to the draw list.

use protocol::{PIXEL, Tile};

use crate::gfx::draw_list::{Light, VIEW, WorldDrawList, to_pixels};
use crate::world::view::{PointLight, WorldView};

/// Adds a light if it reaches the view.
pub(super) fn add_light(world: &mut WorldDrawList, light: PointLight, now_ms: u32) {
    let (x, ground_y) = to_pixels(light.position);
    let y = ground_y - light.height / PIXEL;
    let radius = light.radius() / PIXEL;
    let outside = |at: i32, length: i32| (-at).max(at - length).max(0);
    let (dx, dy) = (outside(x - world.camera.0, VIEW.0), outside(y - world.camera.1, VIEW.1));
    // The outer eighth of a light is too faint to see.
    if dx * dx + dy * dy < radius * radius * 3 / 4 {
        world.lights.push(Light { x, y, radius, colour: light.colour(now_ms) });
    }
}

/// Writes the fog at each tile corner. A corner is as dark as the darkest tile touching it, so the fog has a soft edge
/// and reveals nothing of unseen tiles.
pub(super) fn draw_fog(world: &mut WorldDrawList, view: &WorldView) {
    if !view.has_fog {
        return world.fog.as_flattened_mut().fill(u8::MAX);
    }
    let (left, top) = world.top_left_tile();
    for (y, corners) in (top..).zip(&mut world.fog) {
        let darker_in_column = |x| view.brightness(Tile::new(x, y - 1)).min(view.brightness(Tile::new(x, y)));
        let mut west = darker_in_column(left - 1);
        for (x, corner) in (left..).zip(corners) {
            let east = darker_in_column(x);
            *corner = west.min(east);
            west = east;
        }
    }
}
