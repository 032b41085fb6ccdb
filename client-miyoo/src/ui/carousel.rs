//! A row of cards with a cursor, which scrolls sideways if they do not all fit.

use super::{Painter, wrap_index};
use crate::gfx::draw_list::WIDTH;
use crate::input::state::InputState;

/// The frames of `icon.arrow` that point right and left.
const RIGHT_ARROW: u32 = 0;
const LEFT_ARROW: u32 = 4;

pub struct Carousel {
    pub cursor: usize,
    /// The first visible card, and the number that fit.
    first: usize,
    columns: usize,
}

impl Carousel {
    pub fn new(columns: usize, cursor: usize) -> Self {
        Self { cursor, first: (cursor + 1).saturating_sub(columns), columns }
    }

    /// Moves the cursor among `length` cards, wrapping at the ends. Returns whether it moved.
    pub fn update(&mut self, input: &InputState, length: usize) -> bool {
        let before = self.cursor;
        self.cursor = wrap_index(before, input.menu_step().0, length);
        self.first = self.first.clamp((self.cursor + 1).saturating_sub(self.columns), self.cursor);
        self.cursor != before
    }

    /// Returns each visible card with its column and its index.
    pub fn visible<'a, T>(&self, cards: &'a [T]) -> impl Iterator<Item = (i32, usize, &'a T)> + use<'a, T> {
        let shown = cards.iter().enumerate().skip(self.first).take(self.columns);
        (0..).zip(shown).map(|(column, (index, card))| (column, index, card))
    }

    /// Draws an arrow at each edge of the screen beyond which there are more cards.
    pub fn draw_arrows(&self, ui: &mut Painter, y: i32, length: usize) {
        let arrow = ui.atlas.sprite("icon.arrow");
        if self.first > 0 {
            ui.sprite_frame(14, y, arrow.nth(LEFT_ARROW), 2);
        }
        if self.first + self.columns < length {
            ui.sprite_frame(WIDTH - 32, y, arrow.nth(RIGHT_ARROW), 2);
        }
    }
}
