//! Shapes the corridors between rooms, and carves them into the terrain.

use protocol::{Terrain, Tile, TileKind};

use crate::content::{CorridorStyle, Tileset};
use crate::core::rng::Rng;
use crate::modes::dungeon::level::doors::is_across;
use crate::modes::dungeon::level::floor_plan::{CorridorPlan, TileArea};

/// The chance that a corridor tile has clutter on it.
const CLUTTER_PERCENT: i32 = 7;
/// The chance that a ragged corridor takes in a tile beside it.
const RAGGED_PERCENT: i32 = 55;

/// Plans a corridor between two facing doors, each given by its first tile.
pub(super) fn plan(rooms: [usize; 2], doors: [Tile; 2], is_eastwards: bool, style: CorridorStyle) -> CorridorPlan {
    let (along, across) = if is_eastwards { ((1, 0), (0, 1)) } else { ((0, 1), (1, 0)) };
    let spanned = TileArea::spanning(doors[0], doors[1]);
    let between_walls = TileArea { max: spanned.max.offset(across.0, across.1), ..spanned }.grown(-along.0, -along.1);
    CorridorPlan {
        rooms,
        doorways: doors.map(|door| [door, door.offset(across.0, across.1)]),
        area: if style == CorridorStyle::Narrow { between_walls } else { between_walls.grown(across.0, across.1) },
    }
}

/// Returns a corridor's tiles, without its doorways. It bends on the boundary of the two rooms' cells, whose width and
/// height are `cell_size`.
pub(super) fn tiles(corridor: &CorridorPlan, cell_size: (i32, i32), style: CorridorStyle, rng: &mut Rng) -> Vec<Tile> {
    // The corridor is computed as if it ran east. One that runs south is the same with X and Y swapped.
    let is_eastwards = !is_across(corridor.doorways[0]);
    let transpose = |tile: Tile| if is_eastwards { tile } else { Tile::new(tile.y, tile.x) };
    let [from, to] = corridor.doorways.map(|doorway| transpose(doorway[0]));
    let cell = if is_eastwards { cell_size.0 } else { cell_size.1 };
    let bend = to.x / cell * cell;
    let strips = [
        TileArea::spanning(from, Tile::new(bend, from.y + 1)),
        TileArea::spanning(Tile::new(bend - 1, from.y.min(to.y)), Tile::new(bend, from.y.max(to.y) + 1)),
        TileArea::spanning(Tile::new(bend, to.y), to.offset(0, 1)),
    ];
    let mut tiles = Vec::new();
    for tile in corridor.area.tiles() {
        let is_within = |dx, dy| strips.iter().any(|strip| strip.grown(dx, dy).contains(transpose(tile)));
        let is_carved = is_within(0, 0)
            || match style {
                CorridorStyle::Narrow => false,
                CorridorStyle::Wide => is_within(1, 1),
                CorridorStyle::Ragged => (is_within(1, 0) || is_within(0, 1)) && rng.percent(RAGGED_PERCENT),
            };
        tiles.extend(is_carved.then_some(tile));
    }
    tiles
}

/// Carves corridor tiles, scatters clutter on them, and hangs lights on the walls above them.
pub(super) fn carve(terrain: &mut Terrain, tileset: &Tileset, tiles: &[Tile], rng: &mut Rng) {
    let [rock, lit_rock, floor] =
        [&tileset.rock, &tileset.lit_rock, &tileset.corridor].map(|kind| define_tile(terrain, kind));
    for &tile in tiles {
        let clutter = if rng.percent(CLUTTER_PERCENT) { rng.pick(&tileset.clutter) } else { None };
        let code = if let Some(kind) = clutter { define_tile(terrain, kind) } else { floor };
        terrain.set(tile, code);
    }
    for wall in tiles.iter().map(|tile| tile.offset(0, -1)) {
        if terrain.code(wall) == rock && wall.around(4).all(|near| terrain.kind(near).glow.is_none()) {
            terrain.set(wall, lit_rock);
        }
    }
}

pub(super) fn define_tile(terrain: &mut Terrain, kind: &TileKind) -> u8 {
    terrain.intern_kind(kind).expect("content validation ensures that a biome's tiles fit in one legend")
}
