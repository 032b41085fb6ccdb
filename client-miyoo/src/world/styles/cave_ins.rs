//! Chooses the tiles that crack during a cave-in's warning. Every style marks the same ones.

use protocol::{Tile, Visibility};

use crate::world::noise::hash_pair;
use crate::world::view::{Entity, TileRect, WorldView};

/// The percentage of tiles that are cracked when the warning starts, and how many more are by its end.
const FIRST_CRACKS_PERCENT: u32 = 22;
const LATER_CRACKS_PERCENT: f32 = 40.0;

/// Calls `visit` with each cracked tile of a cave-in's warning that is among `in_view`, and a random number for it.
pub(super) fn for_each_crack(warning: &Entity, in_view: &TileRect, view: &WorldView, mut visit: impl FnMut(Tile, u32)) {
    let Some((area, progress)) = warning.cave_in() else { return };
    let cracked_percent = FIRST_CRACKS_PERCENT + (LATER_CRACKS_PERCENT * progress) as u32;
    let first = area.first_tile(warning.thing.position);
    for y in first.y.max(in_view.rows.start)..(first.y + i32::from(area.rows)).min(in_view.rows.end) {
        for x in first.x.max(in_view.columns.start)..(first.x + i32::from(area.columns)).min(in_view.columns.end) {
            let (tile, noise) = (Tile::new(x, y), hash_pair(x + y, y));
            if view.visibility.get(tile) != Visibility::Hidden
                && noise % 100 < cracked_percent
                && !view.terrain.kind(tile).solid
            {
                visit(tile, noise);
            }
        }
    }
}
