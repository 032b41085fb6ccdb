//! A sortable grid of item slots.

use std::cmp::Reverse;

use protocol::ItemCard;

use super::item::{self, SLOT_PITCH};
use super::{Grid, Painter};
use crate::audio::{AudioQueue, Sound};
use crate::input::button::Button;
use crate::input::state::InputState;

const COLUMNS: usize = 8;

/// A sort order's label and key function. The lowest key comes first.
type SortOrder = (&'static str, fn(&ItemCard) -> (i64, Reverse<u16>));

const SORT_ORDERS: [SortOrder; 3] = [
    ("Newest first", |item| (-item.id.0, Reverse(0))),
    ("By slot", |item| (item.slot as i64, Reverse(item.power))),
    ("By rarity", |item| (-(item.rarity as i64), Reverse(item.power))),
];

pub struct ItemGrid {
    grid: Grid,
    rows: usize,
    sort_order: usize,
    /// Indices into the item list, in display order.
    sorted: Vec<usize>,
    cell_count: usize,
}

impl ItemGrid {
    /// Creates a grid with `rows` visible rows.
    pub fn new(rows: usize) -> Self {
        Self { grid: Grid::new(COLUMNS), rows, sort_order: 0, sorted: Vec::new(), cell_count: 0 }
    }

    pub fn height(&self) -> i32 {
        self.rows as i32 * SLOT_PITCH
    }

    pub fn sort_label(&self) -> &'static str {
        SORT_ORDERS[self.sort_order].0
    }

    /// Moves the cursor, and switches to the next sort order when Select is pressed. The grid is padded with empty
    /// slots to `min_slots`.
    pub fn update(&mut self, input: &InputState, items: &[ItemCard], min_slots: usize, sound: &mut AudioQueue) {
        self.cell_count = items.len().max(min_slots);
        self.grid.update(input, self.cell_count, sound);
        self.grid.scroll(self.rows);
        if input.pressed(Button::Select) {
            self.sort_order = (self.sort_order + 1) % SORT_ORDERS.len();
            sound.play(Sound::MenuTab);
        }
        self.sorted.clear();
        self.sorted.extend(0..items.len());
        self.sorted.sort_unstable_by_key(|&index| (SORT_ORDERS[self.sort_order].1(&items[index]), index));
    }

    pub fn selected<'a>(&self, items: &'a [ItemCard]) -> Option<&'a ItemCard> {
        self.item_in_cell(self.grid.cursor, items)
    }

    pub fn draw(&self, ui: &mut Painter, (x, y): (i32, i32), items: &[ItemCard]) {
        for (cell, column, row) in self.grid.visible_cells(self.cell_count, self.rows) {
            item::draw_slot(
                ui,
                (x + column * SLOT_PITCH, y + row * SLOT_PITCH),
                self.item_in_cell(cell, items),
                None,
                cell == self.grid.cursor,
            );
        }
    }

    fn item_in_cell<'a>(&self, cell: usize, items: &'a [ItemCard]) -> Option<&'a ItemCard> {
        items.get(*self.sorted.get(cell)?)
    }
}
