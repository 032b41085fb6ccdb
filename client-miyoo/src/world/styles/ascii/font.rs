//! `Font`: the glyphs of one cell size, and drawing one of them freely, off the grid of cells.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::gfx::atlas::{Atlas, FrameId};
use crate::gfx::draw_list::{Colour, Layer, Placement, Primitive, Scale, SpriteStyle, TILE_PIXELS, WorldDrawList};

const SHADOW: Colour = 0x000000;

pub(super) struct Font {
    glyphs: FxHashMap<char, FrameId>,
    /// The glyph that is drawn for a character that the font lacks.
    replacement: FrameId,
    pub cell_pixels: i32,
}

impl Font {
    pub fn new(atlas: Rc<Atlas>, cell_pixels: i32) -> Self {
        let glyphs: FxHashMap<_, _> = atlas.characters(&format!("glyph{cell_pixels}.")).collect();
        Self { replacement: glyphs.get(&'?').copied().unwrap_or_else(|| atlas.glyph('?')), glyphs, cell_pixels }
    }

    pub fn glyph(&self, character: char) -> FrameId {
        self.glyphs.get(&character).copied().unwrap_or(self.replacement)
    }

    /// Returns the length in world units that looks as long at this cell size as `length` does at the art's own size.
    pub fn unscaled(&self, length: i32) -> i32 {
        length * TILE_PIXELS / self.cell_pixels
    }

    /// Draws a character centred on a placement, unaffected by lighting.
    #[inline]
    pub fn draw(&self, world: &mut WorldDrawList, layer: Layer, at: Placement, character: char, colour: Colour) {
        self.draw_enlarged(world, layer, at, (character, 1), colour);
    }

    /// Draws a character as [`Self::draw`] does, but `times` as large.
    #[inline]
    pub fn draw_enlarged(
        &self,
        world: &mut WorldDrawList,
        layer: Layer,
        at: Placement,
        (character, times): (char, u8),
        colour: Colour,
    ) {
        let at =
            Placement { scale: Scale(Scale::ONE.0 * times), ..at.nudged(0, i32::from(times) * self.cell_pixels / 2) };
        world.place(layer, at, Primitive::Sprite(self.glyph(character), SpriteStyle::silhouette(colour)));
    }

    /// Draws a character on the standing layer, with a shadow that sets it apart from whatever is under it.
    pub fn draw_standing(&self, world: &mut WorldDrawList, at: Placement, enlarged: (char, u8), colour: Colour) {
        self.draw_enlarged(world, Layer::Standing, at.nudged(1, 1), enlarged, SHADOW);
        self.draw_enlarged(world, Layer::Standing, at, enlarged, colour);
    }
}
