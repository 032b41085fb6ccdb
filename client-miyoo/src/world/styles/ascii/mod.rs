//! The ASCII style: coloured glyphs on tinted cells. Its colours come from the art, and its glyphs from names and
//! roles, so new content needs nothing more.

mod cells;
mod colours;
mod effects;
mod entities;
mod font;
mod glyphs;

use std::rc::Rc;

use protocol::{Archetype, ArchetypeId, PIXEL, Point, Role, TILE, Terrain};

use self::cells::{Cells, Occupied};
use self::colours::ArtColours;
use self::effects::GlyphEffects;
use self::entities::{EntityDrawer, Symbol};
use self::font::Font;
use self::glyphs::GlyphTable;
pub use self::glyphs::{LegendRow, legend};
use super::style::Style;
use super::viewport::Viewport;
use super::{cave_ins, lighting, ring};
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Layer, Scale, Shading, WorldDrawList};
use crate::gfx::effects::draw_particles;
use crate::saves::Zoom;
use crate::ui::colour::{ARCANE, CORAL, FLAME, GOLD, PINK};
use crate::world::view::{TileRect, WorldView};

/// How far outside the viewport an entity can be and still be drawn. A telegraph that starts this far away can reach
/// into the viewport.
const CULL_MARGIN: i32 = 10 * TILE;
/// The height of a hero's sprite above its middle. A glyph is centred on its position, so what the HUD puts over a
/// sprite's head is lowered by this much.
const HEIGHT_OFFSET: i32 = 10 * PIXEL;

pub(super) struct AsciiStyle {
    font: Font,
    table: GlyphTable,
    colours: ArtColours,
    viewport: Viewport,
    cells: Cells,
    /// The symbol of every archetype seen in the zone, indexed by `ArchetypeId`.
    symbols: Vec<Option<Symbol>>,
    effects: GlyphEffects,
}

impl AsciiStyle {
    pub fn new(atlas: Rc<Atlas>, zoom: Zoom) -> Self {
        let cell_pixels = zoom.pick([8, 12, 16]);
        Self {
            font: Font::new(atlas.clone(), cell_pixels),
            table: GlyphTable::embedded(),
            colours: ArtColours::new(atlas),
            viewport: Viewport::new(Scale::of_tile(cell_pixels)),
            cells: Cells::default(),
            symbols: Vec::new(),
            effects: GlyphEffects::default(),
        }
    }

    /// Draws the pets, the team's pings and the shrinking ring.
    fn draw_markers(&self, view: &WorldView, world: &mut WorldDrawList) {
        let mut draw =
            |layer, point, glyph, colour| self.font.draw(world, layer, self.viewport.place(point), glyph, colour);
        for (pet, art) in view.pets() {
            draw(Layer::Standing, pet.position, glyphs::pet_glyph(art), self.colours.of_art(art));
        }
        for ping in view.pings {
            draw(Layer::Air, ping.at.centre(), glyphs::PING, if view.now_ms % 600 < 300 { GOLD } else { CORAL });
        }
        ring::for_each_flame(view, |at, ms| {
            draw(Layer::Decals, at, glyphs::RING, if ms % 500 < 250 { ARCANE } else { PINK })
        });
    }
}

impl Style for AsciiStyle {
    fn enter_zone(&mut self, terrain: &Terrain) {
        self.cells = Cells::new(terrain, &self.table, &self.font, &self.colours);
        self.symbols.clear();
        self.effects = GlyphEffects::default();
    }

    fn load_archetype(&mut self, id: ArchetypeId, archetype: &Archetype) {
        let index = usize::from(id.0);
        self.symbols.resize(self.symbols.len().max(index + 1), None);
        self.symbols[index].get_or_insert_with(|| Symbol::new(archetype, &self.table, &self.colours));
    }

    fn update(&mut self, view: &WorldView) {
        self.viewport.follow(view);
        self.effects.update(view, &self.colours);
    }

    fn draw(&self, view: &WorldView, world: &mut WorldDrawList) {
        let Self { font, viewport, .. } = self;
        viewport.begin(world, view, Shading::PerCell);
        lighting::add_fixed_lights(world, viewport, view);
        let mut occupied = Occupied::new(viewport.tiles());
        for entity in view.entities() {
            if let Role::CaveIn(_) = entity.archetype.role {
                cave_ins::for_each_crack(&entity, &viewport.tiles(), view, |tile, noise| {
                    let is_bright = view.now_ms.wrapping_add(noise) % 1400 < 200;
                    let colour = if is_bright { FLAME } else { colours::CRACK };
                    font.draw(world, Layer::Floor, viewport.place(tile.centre()), glyphs::CRACK, colour);
                    occupied.insert(tile);
                });
            } else if viewport.is_near(entity.thing.position, CULL_MARGIN)
                && let Some(&Some(symbol)) = self.symbols.get(usize::from(entity.thing.archetype.0))
            {
                for light in entity.lights() {
                    lighting::add_light(world, viewport, light, view.now_ms);
                }
                EntityDrawer { entity, symbol, font, viewport, view }.draw(world, &mut occupied);
            }
        }
        self.cells.draw(world, view, viewport, &occupied);
        cells::draw_scenery(world, view, viewport, (&self.table, font, &self.colours));
        self.draw_markers(view, world);
        self.effects.draw(world, view, viewport, font);
        draw_particles(world, view.particles, |point| viewport.place(point).lifted(-HEIGHT_OFFSET / PIXEL / 2));
    }

    fn project(&self, point: Point, height: i32) -> (i32, i32) {
        self.viewport
            .to_screen(point, if height > HEIGHT_OFFSET { self.font.unscaled(height - HEIGHT_OFFSET) } else { 0 })
    }

    fn tiles_in_view(&self) -> TileRect {
        self.viewport.tiles()
    }
}
