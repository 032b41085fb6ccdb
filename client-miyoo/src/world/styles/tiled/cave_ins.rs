//! Draws the warning of a cave-in: cracks that spread over the floor, and grit that falls from the roof.

use protocol::{CaveIn, Point, Tile, Visibility};

use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Layer, Primitive, TILE_PIXELS, VIEW_TILES, WorldDrawList};
use crate::world::noise::hash_pair;
use crate::world::view::WorldView;

/// The percentage of tiles that are cracked when the warning starts, and how many more are by its end.
const FIRST_CRACKS_PERCENT: u32 = 22;
const LATER_CRACKS_PERCENT: f32 = 40.0;
/// Grit falls on a cracked tile once in this time.
const GRIT_INTERVAL_MS: u32 = 3000;

/// Draws the warning over the area around `centre`. `progress` runs from 0 to 1.
pub(super) fn draw(
    world: &mut WorldDrawList,
    centre: Point,
    area: CaveIn,
    progress: f32,
    view: &WorldView,
    atlas: &Atlas,
) {
    let (crack, grit) = (atlas.sprite("cave_in_crack"), atlas.sprite("fx.grit"));
    let cracked_percent = FIRST_CRACKS_PERCENT + (LATER_CRACKS_PERCENT * progress) as u32;
    let first = area.first_tile(centre);
    let (left, top) = world.top_left_tile();
    for y in first.y.max(top)..(first.y + i32::from(area.rows)).min(top + VIEW_TILES.1 as i32) {
        for x in first.x.max(left)..(first.x + i32::from(area.columns)).min(left + VIEW_TILES.0 as i32) {
            let tile = Tile::new(x, y);
            let noise = hash_pair(x + y, y);
            if noise % 100 >= cracked_percent
                || view.terrain.kind(tile).solid
                || view.visibility.get(tile) == Visibility::Hidden
            {
                continue;
            }
            let (x, y) = (x * TILE_PIXELS, y * TILE_PIXELS);
            world.push(Layer::Floor, (x, y), Primitive::sprite(crack.nth(noise / 100)));
            let grit_ms = view.now_ms.wrapping_add(noise) % GRIT_INTERVAL_MS;
            if grit_ms < grit.duration_ms() {
                let middle = (x + TILE_PIXELS / 2, y + TILE_PIXELS / 2);
                world.push(Layer::Air, middle, Primitive::sprite(grit.frame_at(grit_ms)));
            }
        }
    }
}
