//! The inventory screen during a run, which also sells items at the Dungeon Compactor. It does not pause the run.

use protocol::{ClientMessage, Command, ItemCard, ItemId, Loadout, Slot};

use super::hud::draw_header;
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::keepers::{ask_to_sell, draw_offer};
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::{CREAM, SILVER};
use crate::ui::item::{self, PITCH, SLOTS_PANEL};
use crate::ui::{Dialog, Grid, LINE, Painter, Pen, hints};

const WORN: usize = Slot::ALL.len();
const ROWS: usize = 3;
const MENU: hints::Hint = (Button::Start, "Menu");

/// The inventory screen. The grid's first row is the worn gear, and the rest is the bag.
pub(super) struct Bag {
    grid: Grid,
    /// The compactor's art and greeting, if the screen was opened at one.
    buyer: Option<(String, String)>,
    selling: Option<(ItemId, Dialog)>,
}

impl Bag {
    /// Opens the inventory with the cursor on the newest item.
    pub fn new(loadout: &Loadout) -> Self {
        let mut grid = Grid::new(WORN);
        grid.cursor = loadout.bag.len().checked_sub(1).map_or(0, |last| WORN + last);
        Self { grid, buyer: None, selling: None }
    }

    pub fn at_the_compactor(loadout: &Loadout, art: &str, greeting: &str) -> Self {
        Self { buyer: Some((art.into(), greeting.into())), ..Self::new(loadout) }
    }

    /// Returns the command that this input gives for the selected item, and its sound. A sale's own sound plays later,
    /// when it is paid.
    fn order(&mut self, context: &Context) -> Option<(Command, &'static str)> {
        let (item, pad) = (item_in(self.grid.cursor, context.session.replica.loadout())?, &context.pad);
        let (is_worn, wear) = (self.grid.cursor < WORN, if self.buyer.is_some() { Button::X } else { Button::A });
        if item.starter {
            None
        } else if pad.pressed(wear) {
            (!is_worn).then_some((Command::Wear(item.id), "equip"))
        } else if pad.pressed(Button::A) {
            self.selling = ask_to_sell(item, is_worn).filter(|_| !item.locked).map(|dialog| (item.id, dialog));
            self.selling.is_none().then_some((Command::Sell(item.id), "drop"))
        } else {
            pad.pressed(Button::Y).then_some((Command::Drop(item.id), "drop"))
        }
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
        if self.buyer.is_some() { Name::Compactor } else { Name::Bag }
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if let Some((item, dialog)) = &mut self.selling {
            let answer = dialog.update(&context.pad, &mut context.sound);
            if answer == Some(true) {
                context.session.send(&ClientMessage::Command(Command::Sell(*item)));
            }
            self.selling.take_if(|_| answer.is_some());
            return Step::Stay;
        }
        self.grid.update(&context.pad, cells(context.session.replica.loadout()), &mut context.sound);
        self.grid.scroll(ROWS);
        if let Some((command, sound)) = self.order(context) {
            context.session.send(&ClientMessage::Command(command));
            context.sound.play(sound);
        }
        Step::close_if(context.cancels() || context.pad.pressed(Button::Select))
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let loadout = context.session.replica.loadout();
        draw_header(ui, context, if self.buyer.is_some() { "Dungeon Compactor" } else { "Gear and loot" });
        if let Some((_, dialog)) = &self.selling {
            return dialog.draw(ui);
        }
        let inside = ui.panel(SLOTS_PANEL);
        ui.labelled(inside.x + 4, inside.y + 4, "icon.defence", Pen::of(SILVER), "Worn");
        item::bag_count(ui, inside.x + 4, inside.y + 88, loadout);
        for (cell, column, row) in self.grid.cells(cells(loadout), ROWS) {
            let at = (inside.x + 4 + column * 60, inside.y + 30 + row * (PITCH + 4) + if row > 0 { 36 } else { 0 });
            item::slot(ui, at, item_in(cell, loadout), Slot::ALL.get(cell).copied(), cell == self.grid.cursor);
        }
        let (below, chosen) =
            (Rect { height: 6 * LINE, ..inside.inset(4).below(220) }, item_in(self.grid.cursor, loadout));
        item::card(ui, chosen, &loadout.worn, "Loot is yours once you extract.");
        let wear = if chosen.is_some() && self.grid.cursor >= WORN { "Wear" } else { "" };
        let if_own = |words| if chosen.is_some_and(|item| !item.starter) { words } else { "" };
        let Some((art, greeting)) = &self.buyer else {
            item::stats(ui, below, LINE, &loadout.stats);
            return hints::bar(ui, &[(Button::B, "Back"), (Button::A, wear), (Button::Y, if_own("Drop")), MENU]);
        };
        let stage = Rect { width: 84, height: 76, ..below };
        ui.border(stage, "ui.inset");
        ui.fit(stage.inset(4), art, false);
        ui.paragraph(Rect::new(stage.right() + 12, stage.y + 18, below.width - 96, 2 * LINE), Pen::of(CREAM), greeting);
        chosen.into_iter().for_each(|item| draw_offer(ui, below.x, stage.bottom() + 16, item));
        hints::bar(
            ui,
            &[(Button::B, "Back"), (Button::A, if_own("Sell")), (Button::X, wear), (Button::Y, if_own("Drop")), MENU],
        );
    }

    fn is_asking(&self) -> bool {
        self.selling.is_some()
    }
}
