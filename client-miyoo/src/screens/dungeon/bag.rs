//! Worn gear and the run's loot. The run goes on behind it.

use protocol::{ClientMessage, Command, ItemCard, Loadout, Slot};

use super::hud::draw_header;
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::SILVER;
use crate::ui::item::{self, PITCH, SLOTS_PANEL};
use crate::ui::{Grid, LINE, Painter, Pen, hints};

const WORN: usize = Slot::ALL.len();
const ROWS: usize = 3;

/// The first row of its grid is what is worn.
pub(super) struct Bag(Grid);

impl Bag {
    /// With the cursor on the newest find.
    pub fn new(loadout: &Loadout) -> Self {
        let mut grid = Grid::new(WORN);
        grid.cursor = loadout.bag.len().checked_sub(1).map_or(0, |last| WORN + last);
        Self(grid)
    }
}

fn item_in(cell: usize, loadout: &Loadout) -> Option<&ItemCard> {
    match Slot::ALL.get(cell) {
        Some(&slot) => item::in_slot(&loadout.worn, slot),
        None => loadout.bag.get(cell - WORN),
    }
}

fn cells(loadout: &Loadout) -> usize {
    WORN + loadout.bag.len().max(loadout.bag_size.into())
}

impl Screen for Bag {
    fn name(&self) -> Name {
        Name::Bag
    }

    fn update(&mut self, context: &mut Context) -> Step {
        let (loadout, pad) = (context.session.replica.loadout(), &context.pad);
        self.0.update(pad, cells(loadout), &mut context.sound);
        self.0.scroll(ROWS);
        let command = match item_in(self.0.cursor, loadout) {
            Some(item) if pad.pressed(Button::A) && self.0.cursor >= WORN => Some((Command::Wear(item.id), "equip")),
            Some(item) if pad.pressed(Button::Y) && !item.starter => Some((Command::Drop(item.id), "drop")),
            _ => None,
        };
        if let Some((command, sound)) = command {
            context.session.send(&ClientMessage::Command(command));
            context.sound.play(sound);
        }
        Step::close_if(context.cancels() || context.pad.pressed(Button::Select))
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let loadout = context.session.replica.loadout();
        draw_header(ui, context, "Gear and loot");
        let inside = ui.panel(SLOTS_PANEL);
        ui.labelled(inside.x + 4, inside.y + 4, "icon.defence", Pen::of(SILVER), "Worn");
        item::bag_count(ui, inside.x + 4, inside.y + 88, loadout);
        for (cell, column, row) in self.0.cells(cells(loadout), ROWS) {
            let at = (inside.x + 4 + column * 60, inside.y + 30 + row * (PITCH + 4) + if row > 0 { 36 } else { 0 });
            item::slot(ui, at, item_in(cell, loadout), Slot::ALL.get(cell).copied(), cell == self.0.cursor);
        }
        let figures = Rect { height: 6 * LINE, ..inside.inset(4).below(220) };
        item::stats(ui, figures, LINE, &loadout.stats);
        let chosen = item_in(self.0.cursor, loadout);
        item::card(ui, chosen, &loadout.worn, "Loot is yours once you extract.");
        let wear = if chosen.is_some() && self.0.cursor >= WORN { "Wear" } else { "" };
        let drop = if chosen.is_some_and(|item| !item.starter) { "Drop" } else { "" };
        hints::bar(ui, &[(Button::B, "Back"), (Button::A, wear), (Button::Y, drop)]);
    }
}
