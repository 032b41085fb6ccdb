//! Rows with a cursor.

use std::fmt::Display;

use super::colour::{SILVER, WHITE};
use super::{Painter, Pen};
use crate::audio::Soundtrack;
use crate::button::Pad;
use crate::scene::Rect;

/// The height of a row of one line.
pub const ROW: i32 = 36;

#[derive(Clone, Copy, Debug, Default)]
pub struct List {
    pub cursor: usize,
}

impl List {
    /// Moves among `length` rows, round the ends.
    pub fn update(&mut self, pad: &Pad, length: usize, sound: &mut Soundtrack) {
        let moved = (self.cursor as i32 + pad.nudge().1).rem_euclid(length.max(1) as i32) as usize;
        if std::mem::replace(&mut self.cursor, moved) != moved {
            sound.play("menu_move");
        }
    }

    /// Draws the cursor if it is on row `index`, and returns the row's place in `area`.
    pub fn row(&self, ui: &mut Painter, area: Rect, height: i32, index: usize) -> Rect {
        let row = Rect { y: area.y + index as i32 * height, height, ..area };
        if index == self.cursor {
            ui.border(row, "ui.focus");
        }
        row
    }

    /// A row of one line. Returns what is left of it, level with the line.
    pub fn line(&self, ui: &mut Painter, area: Rect, index: usize, label: impl Display) -> Rect {
        let row = self.row(ui, area, ROW, index);
        if index == self.cursor {
            ui.picture(row.x + 8 + (ui.now / 300 % 2 * 2) as i32, row.y + 9, "ui.pointer");
        }
        let pen = Pen::of(if index == self.cursor { WHITE } else { SILVER });
        let label = ui.text(row.x + 30, row.y + 10, pen, label);
        Rect { x: label.right(), width: row.right() - 14 - label.right(), ..label }
    }
}
