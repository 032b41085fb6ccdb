//! Writes the view's lights and fog to the draw list. Every style is lit by these.

use protocol::{PIXEL, Point, TILE, Tile};

use super::viewport::Viewport;
use crate::gfx::draw_list::{Light, WorldDrawList};
use crate::world::view::{PointLight, WorldView};

/// How far outside the viewport a tile's light can be and still show.
const LIGHT_MARGIN_TILES: i32 = 6;
/// How clear of fog the ground under an actor or an item in sight is at least, out of 255.
const THINNED_FOG: u8 = 176;

/// Adds a light if it reaches the viewport.
pub(super) fn add_light(world: &mut WorldDrawList, viewport: &Viewport, light: PointLight, now_ms: u32) {
    let Viewport { scale, top_left, size } = *viewport;
    let (x, y) = scale.to_pixels(light.position);
    let radius = scale.apply(light.radius() / PIXEL);
    let outside = |at: i32, length: i32| (-at).max(at - length).max(0);
    let (dx, dy) = (outside(x - top_left.0, size.0), outside(y - top_left.1, size.1));
    // The outer eighth of a light is too faint to see.
    if dx * dx + dy * dy < radius * radius * 3 / 4 {
        world.lights.push(Light { x, y, radius, colour: light.colour(now_ms) });
    }
}

/// Adds the lights of the map's tiles and of the scenery. An entity's lights are added as it is drawn.
pub(super) fn add_fixed_lights(world: &mut WorldDrawList, viewport: &Viewport, view: &WorldView) {
    let mut has_light = [false; 256];
    for (has_light, kind) in has_light.iter_mut().zip(view.terrain.legend()) {
        *has_light = kind.glow.is_some();
    }
    let near = viewport.tiles().grown(LIGHT_MARGIN_TILES).on_map(view.terrain);
    for y in near.rows.clone() {
        for (x, &code) in near.columns.clone().zip(view.terrain.codes(near.columns.clone(), y)) {
            if has_light[usize::from(code)]
                && let Some(light) = view.tile_light(Tile::new(x, y))
            {
                add_light(world, viewport, light, view.now_ms);
            }
        }
    }
    for prop in view.scenery {
        if let Some(glow) = prop.glow {
            add_light(world, viewport, PointLight::on_tile(prop.tile, glow), view.now_ms);
        }
    }
}

/// Thins the fog round a point that is in sight. Beside a hidden tile, the fog's soft edge would otherwise hide what
/// stands there. This reveals nothing more, since nothing of a hidden tile is drawn.
pub(super) fn thin_fog_around(world: &mut WorldDrawList, point: Point) {
    const REACH: i32 = 2 * TILE;
    let ((left, top), (columns, rows), tile) = (world.top_left_tile(), world.ground_tiles(), point.tile());
    let (column, row) = ((tile.x - left) as usize, (tile.y - top) as usize);
    let is_clear = |row: usize| world.fog[row][column].min(world.fog[row][column + 1]) >= THINNED_FOG;
    if column >= columns || row >= rows || is_clear(row) && is_clear(row + 1) {
        return;
    }
    for row in row.saturating_sub(1)..=(row + 2).min(rows) {
        for column in column.saturating_sub(1)..=(column + 2).min(columns) {
            let offset = Point::new((left + column as i32) * TILE, (top + row as i32) * TILE) - point;
            let nearness = (REACH - offset.x.abs().max(offset.y.abs())).clamp(0, TILE);
            let corner = &mut world.fog[row][column];
            *corner = (*corner).max((i32::from(THINNED_FOG) * nearness / TILE) as u8);
        }
    }
}

/// Writes the fog at each tile corner, from each tile's `brightness`. A corner is as dark as the darkest tile touching
/// it, so the fog has a soft edge and reveals nothing of unseen tiles.
pub(super) fn draw_fog(world: &mut WorldDrawList, brightness: impl Fn(Tile) -> u8) {
    let ((left, top), (columns, rows)) = (world.top_left_tile(), world.ground_tiles());
    let darker_of_two = |y: i32, corners: &mut [u8]| {
        let mut west = brightness(Tile::new(left - 1, y));
        for (x, corner) in (left..).zip(corners) {
            let east = brightness(Tile::new(x, y));
            *corner = west.min(east);
            west = east;
        }
    };
    let mut north = world.fog[0];
    darker_of_two(top - 1, &mut north[..=columns]);
    for (y, corners) in (top..).zip(&mut world.fog[..=rows]) {
        let mut south = north;
        darker_of_two(y, &mut south[..=columns]);
        *corners = std::array::from_fn(|x| north[x].min(south[x]));
        north = south;
    }
}
