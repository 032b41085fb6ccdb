//! `PictureOptions`: how a pack changes the whole picture, beyond its sprites.

use kernels::ShadeTable;

use crate::gfx::draw_list::Colour;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PictureOptions {
    /// The colours to which the picture is reduced by brightness, darkest first: none, or from 2 to 16.
    pub shades: Vec<Colour>,
    /// The lowest ambient light. 128 leaves art at its original brightness.
    pub min_light: u8,
    /// The brightness of floor tiles, in percent.
    pub floor_brightness: u8,
    /// Whether actors are outlined, in one colour if they are hostile and another if not.
    pub outlines: bool,
}

impl Default for PictureOptions {
    fn default() -> Self {
        Self { shades: Vec::new(), min_light: 0, floor_brightness: 100, outlines: false }
    }
}

impl PictureOptions {
    /// Returns the shade of each level of brightness, if the picture is reduced to shades. The game is dark, so the
    /// dark levels get more of them.
    pub(crate) fn shade_table(&self) -> Option<ShadeTable> {
        /// How far up the range of shades each level is, in 16ths.
        const CURVE: [usize; 16] = [0, 1, 3, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 15, 15];
        let shade = |level: usize| self.shades[CURVE[level] * self.shades.len() / 16].to_le_bytes();
        (!self.shades.is_empty())
            .then(|| std::array::from_fn(|channel| std::array::from_fn(|level| shade(level)[channel])))
    }
}
