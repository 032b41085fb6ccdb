//! Draws the map as a grid of cells, each a glyph on a tinted square.

use protocol::{Terrain, Tile, TileKind};

use super::colours::{self, ArtColours, at_level, blend, strength};
use super::font::Font;
use super::glyphs::{self, GlyphTable};
use crate::gfx::atlas::{Frame, FrameId};
use crate::gfx::draw_list::{Colour, Layer, MAX_GROUND_TILES, Placement, Primitive, TILE_PIXELS, WorldDrawList};
use crate::world::noise::hash_pair;
use crate::world::styles::viewport::Viewport;
use crate::world::view::{TileRect, WorldView};

/// The ink and the paper that a cell fades towards when it is remembered but not seen.
const REMEMBERED: [Colour; 2] = [0x5868c0, 0x101430];
/// How much darker than its art a cell's paper may randomly be, in 256ths.
const GRAIN: u32 = 56;
/// How much darker a liquid's cell gets as it shimmers, in 256ths, and the time between two of its levels.
const SHIMMER: u32 = 120;
const SHIMMER_MS: u32 = 512;

#[derive(Clone, Copy)]
struct Cell {
    glyph: FrameId,
    ink: Colour,
    paper: Colour,
    is_wall: bool,
    shimmers: bool,
}

/// How a kind of tile is drawn.
struct KindCells {
    own: Cell,
    /// The cells that a large prop's art covers, by their offset from its tile. They are drawn on its footprint.
    covered: Vec<((i32, i32), Cell)>,
}

/// The cells of each tile kind in a terrain's legend.
#[derive(Default)]
pub(super) struct Cells(Vec<KindCells>);

impl Cells {
    pub fn new(terrain: &Terrain, table: &GlyphTable, font: &Font, colours: &ArtColours) -> Self {
        Self(terrain.legend().iter().map(|kind| kind_cells(kind, terrain, table, font, colours)).collect())
    }

    pub fn draw(&self, world: &mut WorldDrawList, view: &WorldView, viewport: &Viewport, occupied: &Occupied) {
        // A large prop may stand a few tiles outside the view.
        let near = viewport.tiles().grown(if view.has_fog { 1 } else { 3 }).on_map(view.terrain);
        for y in near.rows.clone() {
            for (x, &code) in near.columns.clone().zip(view.terrain.codes(near.columns.clone(), y)) {
                let tile = Tile::new(x, y);
                let (1.., 1.., Some(kind)) = (code, view.brightness(tile), self.0.get(usize::from(code))) else {
                    continue;
                };
                draw_cell(world, (Layer::Ground, tile), &kind.own, occupied.contains(tile), view, viewport);
                for ((dx, dy), cell) in &kind.covered {
                    let covered = tile.offset(*dx, *dy);
                    if covered == tile || view.terrain.is_footprint(covered) && view.brightness(covered) > 0 {
                        draw_cell(world, (Layer::Floor, covered), cell, false, view, viewport);
                    }
                }
            }
        }
    }
}

#[inline]
fn draw_cell(
    world: &mut WorldDrawList,
    (layer, tile): (Layer, Tile),
    cell: &Cell,
    is_occupied: bool,
    view: &WorldView,
    viewport: &Viewport,
) {
    let noise = hash_pair(tile.x, tile.y);
    let darkness = if cell.shimmers { shimmer(noise, view.now_ms) } else { noise % GRAIN };
    let (mut ink, mut paper) = (blend(cell.ink, 0, darkness), blend(cell.paper, 0, darkness));
    if let fog @ 1.. = u32::from(u8::MAX - view.brightness(tile)) {
        [ink, paper] = [(ink, REMEMBERED[0]), (paper, REMEMBERED[1])]
            .map(|(own, remembered)| blend(blend(own, remembered, fog), 0, fog * fog / 256));
    }
    let at = Placement { foot: viewport.place(tile.centre()).foot, ..viewport.place_tile(tile) };
    let glyph = (!is_occupied).then_some(cell.glyph);
    world.place(layer, at, Primitive::Cell { glyph, ink, paper, is_wall: cell.is_wall });
}

/// Returns a darkness that wanders smoothly with time, differently for each `seed`.
fn shimmer(seed: u32, now_ms: u32) -> u32 {
    let ms = now_ms.wrapping_add(seed);
    let level = |step: u32| hash_pair(seed as i32, step as i32) % SHIMMER;
    let (step, into) = (ms / SHIMMER_MS, ms % SHIMMER_MS);
    (level(step) * (SHIMMER_MS - into) + level(step + 1) * into) / SHIMMER_MS
}

fn kind_cells(kind: &TileKind, terrain: &Terrain, table: &GlyphTable, font: &Font, colours: &ArtColours) -> KindCells {
    let atlas = &colours.atlas;
    let sprite =
        atlas.find_suffixed(&kind.ground, "face").filter(|_| kind.wall).unwrap_or_else(|| atlas.sprite(&kind.ground));
    let ground = colours::mean(atlas.frame(sprite.nth(0)).pixels()).unwrap_or_default();
    let is_impassable = kind.solid && !terrain.is_walkable_ground(&kind.ground);
    let level = strength(ground);
    let (glyph, ink_level, paper_level) = match table.ground.find(&kind.ground) {
        _ if kind.wall => (glyphs::WALL, 56, 118 + level / 3),
        glyph if is_impassable => (glyph.unwrap_or(glyphs::IMPASSABLE), 110 + level, 16 + level * 3 / 4),
        _ if kind.solid && kind.prop.is_none() => (glyphs::WALL, 130, 60),
        glyph => (glyph.unwrap_or(glyphs::FLOOR), 130 + level / 2, 26 + level / 4),
    };
    let (ink, paper) = (at_level(ground, ink_level.min(255)), at_level(ground, paper_level));
    let mut own = Cell { glyph: font.glyph(glyph), ink, paper, is_wall: kind.wall, shimmers: sprite.is_animated() };
    let mut covered = Vec::new();
    if let Some(art) = &kind.prop {
        let glyph = prop_glyph(art, kind.solid, kind.glow.is_some(), table);
        // A glyph that stands for something to walk over would hide that the tile blocks the way.
        if !(kind.wall || is_impassable) || !"\",'·~☼".contains(glyph) {
            let colour = colours.of_art(art);
            own.glyph = font.glyph(glyph);
            own.ink = if kind.solid || kind.glow.is_some() { colour } else { at_level(colour, 170) };
            own.paper = if kind.solid { blend(at_level(paper, 40), colour, 36) } else { paper };
            own.shimmers |= kind.glow.is_some_and(|glow| glow.flicker);
        }
        let frame = atlas.frame(atlas.sprite(art).nth(0));
        if kind.solid && !kind.wall && frame.width.max(frame.height) > TILE_PIXELS {
            covered = covered_cells(
                frame,
                Cell { glyph: font.glyph(if glyph == '⌂' { glyphs::WALL } else { glyph }), ..own },
                own.glyph,
            );
        }
    }
    KindCells { own, covered }
}

fn prop_glyph(art: &str, is_solid: bool, is_lit: bool, table: &GlyphTable) -> char {
    table.prop.find(art).unwrap_or(match (is_solid, is_lit) {
        (true, _) => glyphs::SOLID_PROP,
        (false, true) => glyphs::LIT_PROP,
        (false, false) => glyphs::CLUTTER,
    })
}

/// Returns a cell for each tile that a large prop's frame covers, in that part's colours. A building's roof, walls and
/// windows can then be told apart. The prop's own tile keeps `own_glyph`.
fn covered_cells(frame: &Frame, model: Cell, own_glyph: FrameId) -> Vec<((i32, i32), Cell)> {
    let pixels = frame.pixels();
    let reach = (frame.width / 2 / TILE_PIXELS + 1, frame.height / TILE_PIXELS);
    let offsets = (-reach.1..=0).flat_map(|dy| (-reach.0..=reach.0).map(move |dx| (dx, dy)));
    let cell = |(dx, dy): (i32, i32)| {
        let (left, top) =
            (frame.anchor.0 + dx * TILE_PIXELS - TILE_PIXELS / 2, frame.anchor.1 + (dy - 1) * TILE_PIXELS);
        let columns = left.max(0)..(left + TILE_PIXELS).min(frame.width);
        let rows = top.max(0)..(top + TILE_PIXELS).min(frame.height);
        let part: Vec<u32> = rows
            .flat_map(|y| columns.clone().map(move |x| (y * frame.width + x) as usize))
            .map(|index| pixels[index])
            .collect();
        let paper = blend(colours::mean(part.iter().copied())?, 0, 96);
        let glyph = if (dx, dy) == (0, 0) { own_glyph } else { model.glyph };
        Some(((dx, dy), Cell { glyph, ink: at_level(colours::vivid(&part), 220), paper, ..model }))
    };
    offsets.filter_map(cell).collect()
}

/// Draws the props that this player's story has added to the town.
pub(super) fn draw_scenery(
    world: &mut WorldDrawList,
    view: &WorldView,
    viewport: &Viewport,
    (table, font, colours): (&GlyphTable, &Font, &ArtColours),
) {
    for prop in view.scenery.iter().filter(|prop| viewport.is_near(prop.tile.centre(), protocol::TILE)) {
        let is_solid = view.terrain.kind(prop.tile).solid;
        let (glyph, ink) = (prop_glyph(&prop.art, is_solid, prop.glow.is_some(), table), colours.of_art(&prop.art));
        let cell = Cell { glyph: font.glyph(glyph), ink, paper: blend(0, ink, 44), is_wall: false, shimmers: false };
        draw_cell(world, (Layer::Floor, prop.tile), &cell, false, view, viewport);
    }
}

/// The tiles in view on which an entity stands. Their own glyphs are left out, so that two glyphs never make a third.
pub(super) struct Occupied {
    in_view: TileRect,
    /// A bit for each column of each row.
    rows: [u64; MAX_GROUND_TILES],
}

impl Occupied {
    pub fn new(in_view: TileRect) -> Self {
        Self { in_view, rows: [0; _] }
    }

    pub fn insert(&mut self, tile: Tile) {
        if let Some((row, bit)) = self.locate(tile) {
            self.rows[row] |= bit;
        }
    }

    #[inline]
    fn contains(&self, tile: Tile) -> bool {
        self.locate(tile).is_some_and(|(row, bit)| self.rows[row] & bit != 0)
    }

    #[inline]
    fn locate(&self, tile: Tile) -> Option<(usize, u64)> {
        let (column, row) = (tile.x - self.in_view.columns.start, (tile.y - self.in_view.rows.start) as usize);
        Some((row, 1_u64.checked_shl(column as u32)?)).filter(|_| row < self.rows.len())
    }
}
