//! A sortable grid of item slots.

use std::cmp::Reverse;

use protocol::ItemCard;

use super::item::{self, PITCH};
use super::{Grid, Painter};
use crate::audio::Soundtrack;
use crate::button::Button;
use crate::pad::Pad;

const COLUMNS: usize = 8;

/// A sort order's label and key function. The lowest key comes first.
type Order = (&'static str, fn(&ItemCard) -> (i64, Reverse<u16>));

const ORDERS: [Order; 3] = [
    ("Newest first", |item| (-item.id.0, Reverse(0))),
    ("By slot", |item| (item.slot as i64, Reverse(item.power))),
    ("By rarity", |item| (-(item.rarity as i64), Reverse(item.power))),
];

pub struct Shelf {
    grid: Grid,
    rows: usize,
    order: usize,
    /// Indices into the item list, in display order.
    sorted: Vec<usize>,
    cells: usize,
}

impl Shelf {
    /// Creates a grid with `rows` visible rows.
    pub fn new(rows: usize) -> Self {
        Self { grid: Grid::new(COLUMNS), rows, order: 0, sorted: Vec::new(), cells: 0 }
    }

    pub fn height(&self) -> i32 {
        self.rows as i32 * PITCH
    }

    pub fn order(&self) -> &'static str {
        ORDERS[self.order].0
    }

    /// Moves the cursor, and switches to the next sort order when Select is pressed. The grid is padded with empty
    /// slots to `min_slots`.
    pub fn update(&mut self, pad: &Pad, items: &[ItemCard], room: usize, sound: &mut Soundtrack) {
        self.cells = items.len().max(room);
        self.grid.update(pad, self.cells, sound);
        self.grid.scroll(self.rows);
        if pad.pressed(Button::Select) {
            self.order = (self.order + 1) % ORDERS.len();
            sound.play("menu_tab");
        }
        self.sorted.clear();
        self.sorted.extend(0..items.len());
        self.sorted.sort_unstable_by_key(|&place| (ORDERS[self.order].1(&items[place]), place));
    }

    pub fn chosen<'a>(&self, items: &'a [ItemCard]) -> Option<&'a ItemCard> {
        self.in_cell(self.grid.cursor, items)
    }

    pub fn draw(&self, ui: &mut Painter, (x, y): (i32, i32), items: &[ItemCard]) {
        for (cell, column, row) in self.grid.cells(self.cells, self.rows) {
            item::slot(
                ui,
                (x + column * PITCH, y + row * PITCH),
                self.in_cell(cell, items),
                None,
                cell == self.grid.cursor,
            );
        }
    }

    fn in_cell<'a>(&self, cell: usize, items: &'a [ItemCard]) -> Option<&'a ItemCard> {
        items.get(*self.sorted.get(cell)?)
    }
}
