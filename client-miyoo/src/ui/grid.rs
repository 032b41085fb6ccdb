//! A cursor in a scrolling grid, whose cells fill each row from the left.

use super::wrap_index;
use crate::audio::{AudioQueue, Sound};
use crate::input::state::InputState;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub cursor: usize,
    columns: usize,
    /// The first visible row.
    first_row: usize,
}

impl Grid {
    pub const fn new(columns: usize) -> Self {
        Self { cursor: 0, columns, first_row: 0 }
    }

    /// Moves the cursor among `length` cells, wrapping at the edges.
    pub fn update(&mut self, input: &InputState, length: usize, sound: &mut AudioQueue) {
        let (dx, dy) = input.menu_step();
        let length = length.max(1);
        let before = self.cursor.min(length - 1);
        let row = wrap_index(before / self.columns, dy, length.div_ceil(self.columns));
        let in_row = self.columns.min(length - row * self.columns);
        self.cursor = row * self.columns + wrap_index((before % self.columns).min(in_row - 1), dx, in_row);
        if self.cursor != before {
            sound.play(Sound::MenuMove);
        }
    }

    /// Scrolls so that the cursor is within the `rows` visible rows.
    pub fn scroll(&mut self, rows: usize) {
        let row = self.cursor / self.columns;
        self.first_row = self.first_row.clamp((row + 1).saturating_sub(rows), row);
    }

    /// Returns the index, column and on-screen row of each visible cell, given `length` cells and `rows` visible rows.
    pub fn visible_cells(&self, length: usize, rows: usize) -> impl Iterator<Item = (usize, i32, i32)> + use<> {
        let Self { columns, first_row: top, .. } = *self;
        let cells = top * columns..length.min((top + rows) * columns);
        cells.map(move |cell| (cell, (cell % columns) as i32, (cell / columns - top) as i32))
    }
}
