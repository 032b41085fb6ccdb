//! A scrolling list with a cursor.

use std::fmt::Display;

use super::colour::{SHADE, SILVER, WHITE};
use super::{Painter, TextStyle};
use crate::audio::{AudioQueue, Sound};
use crate::gfx::draw_list::Rect;
use crate::input::state::InputState;

/// The height of a single-line row, in pixels.
pub const ROW_HEIGHT: i32 = 36;

#[derive(Clone, Copy, Debug, Default)]
pub struct List {
    pub cursor: usize,
    /// The first visible row.
    first_row: usize,
}

impl List {
    pub fn at(cursor: usize) -> Self {
        Self { cursor, first_row: 0 }
    }

    /// Moves the cursor among `length` rows, wrapping at the ends.
    pub fn update(&mut self, input: &InputState, length: usize, sound: &mut AudioQueue) {
        let moved = wrap_index(self.cursor, input.menu_step().1, length);
        if std::mem::replace(&mut self.cursor, moved) != moved {
            sound.play(Sound::MenuMove);
        }
    }

    /// Scrolls so that the cursor is within the `rows` visible rows.
    pub fn scroll(&mut self, rows: usize) {
        self.first_row = self.first_row.clamp((self.cursor + 1).saturating_sub(rows), self.cursor);
    }

    /// Returns whether row `index` is among the `rows` visible rows.
    pub fn is_visible(&self, index: usize, rows: usize) -> bool {
        (self.first_row..self.first_row + rows).contains(&index)
    }

    /// Returns the entries in the `rows` visible rows, each with its index.
    pub fn visible<'a, T>(&self, entries: &'a [T], rows: usize) -> impl Iterator<Item = (usize, &'a T)> + use<'a, T> {
        entries.iter().enumerate().skip(self.first_row).take(rows)
    }

    /// Draws a scroll bar just right of `area`, if `length` exceeds the `rows` visible rows. `row_height` is one row's
    /// height.
    pub fn draw_scroll_bar(&self, ui: &mut Painter, area: Rect, length: usize, rows: usize, row_height: i32) {
        if length > rows {
            let track = Rect::new(area.right() + 2, area.y, 4, rows as i32 * row_height);
            let to_pixels = |count: usize| (count as i32 * track.height / length as i32) & !1;
            ui.fill(track, SHADE);
            ui.fill(Rect { y: track.y + to_pixels(self.first_row), height: to_pixels(rows), ..track }, SILVER);
        }
    }

    /// Draws the highlight if the cursor is on row `index`, and returns the row's rectangle within `area`.
    pub fn draw_row(&self, ui: &mut Painter, area: Rect, row_height: i32, index: usize) -> Rect {
        let row = Rect { y: area.y + (index as i32 - self.first_row as i32) * row_height, height: row_height, ..area };
        if index == self.cursor {
            ui.border(row, "ui.focus");
        }
        row
    }

    /// Draws a single-line row. Returns the free space to the right of its label, aligned with the text.
    pub fn draw_text_row(&self, ui: &mut Painter, area: Rect, index: usize, label: impl Display) -> Rect {
        let row = self.draw_row(ui, area, ROW_HEIGHT, index);
        if index == self.cursor {
            ui.sprite(row.x + 8 + (ui.now_ms / 300 % 2 * 2) as i32, row.y + 9, "ui.pointer");
        }
        let style = TextStyle::new(if index == self.cursor { WHITE } else { SILVER });
        let label = ui.text(row.x + 30, row.y + 10, style, label);
        Rect { x: label.right(), width: row.right() - 14 - label.right(), ..label }
    }
}

/// Returns `index` moved by `delta` among `count` entries, wrapping at the ends.
pub fn wrap_index(index: usize, delta: i32, count: usize) -> usize {
    (index as i32 + delta).rem_euclid(count.max(1) as i32) as usize
}
