//! The inventory screen during a run. Opened at a Dungeon Compactor (a machine that buys items), it also sells. It does
//! not pause the run.

use protocol::{ClientMessage, Command, ItemCard, ItemId, Loadout, Slot};

use super::boon_choice::BoonChoice;
use super::build::BuildScreen;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::modes::dungeon::hud::draw_header;
use crate::screens::town::vendors::{draw_sell_price, sell_dialog};
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{CREAM, GOLD, SILVER};
use crate::ui::item::{self, SLOT_PITCH, SLOTS_PANEL};
use crate::ui::{Dialog, Grid, LINE_HEIGHT, Outfit, Painter, TextStyle, button_hints};

const WORN_SLOTS: usize = Slot::ALL.len();
const VISIBLE_ROWS: usize = 3;
const MENU_HINT: button_hints::Hint = (Button::Start, "Menu");

/// The inventory screen. The grid's first row is the worn gear, and the rest is the bag.
pub(in crate::modes::dungeon) struct Bag {
    grid: Grid,
    /// The compactor (a machine that buys items) at which the screen was opened. Selling is possible only at one.
    compactor: Option<Compactor>,
    sell_confirmation: Option<SellConfirmation>,
    /// Whether the choice of a boon has been opened over this screen, which then closes with it.
    closes_next: bool,
}

struct Compactor {
    art: String,
    greeting: String,
}

struct SellConfirmation {
    item: ItemId,
    dialog: Dialog,
}

impl Bag {
    /// Opens the inventory with the cursor on the bag's last item, which is the newest.
    pub fn new(loadout: &Loadout) -> Self {
        let mut grid = Grid::new(WORN_SLOTS);
        grid.cursor = loadout.bag.len().checked_sub(1).map_or(0, |last| WORN_SLOTS + last);
        Self { grid, compactor: None, sell_confirmation: None, closes_next: false }
    }

    pub fn at_compactor(loadout: &Loadout, art: &str, greeting: &str) -> Self {
        Self { compactor: Some(Compactor { art: art.into(), greeting: greeting.into() }), ..Self::new(loadout) }
    }

    /// Returns the command that this input gives for the selected item, and its sound. A sale that needs confirming
    /// opens a dialog and returns `None`.
    fn command_from_input(&mut self, context: &Context) -> Option<(Command, Sound)> {
        let item = item_in(self.grid.cursor, context.session.replica().loadout())?;
        let input = &context.input;
        let is_worn = self.grid.cursor < WORN_SLOTS;
        let wear = if self.compactor.is_some() { Button::X } else { Button::A };
        if item.is_starter {
            None
        } else if input.pressed(wear) {
            (!is_worn).then_some((Command::Wear(item.id), Sound::Equip))
        } else if input.pressed(Button::A) {
            self.sell_confirmation = sell_dialog(item, is_worn)
                .filter(|_| !item.is_locked)
                .map(|dialog| SellConfirmation { item: item.id, dialog });
            self.sell_confirmation.is_none().then_some((Command::Sell(item.id), Sound::Drop))
        } else {
            input.pressed(Button::Y).then_some((Command::Drop(item.id), Sound::Drop))
        }
    }
}

/// Returns the bag's best item for each slot that it improves. A weapon of another family is left to the player, since
/// it would change the hero's attack in mid-run.
fn upgrades(loadout: &Loadout) -> impl Iterator<Item = &ItemCard> {
    let outfit = Outfit::from(loadout);
    let fits = move |item: &&ItemCard| outfit.in_slot(item.slot).is_none_or(|worn| worn.family == item.family);
    outfit.best_upgrades(loadout.bag.iter().filter(fits))
}

fn wear_best(context: &mut Context) {
    let loadout = context.session.replica().loadout();
    let upgrades: Vec<ItemId> = upgrades(loadout).map(|item| item.id).collect();
    context.sound.play(if upgrades.is_empty() { Sound::MenuDeny } else { Sound::Equip });
    for item in upgrades {
        context.session.send(&ClientMessage::Command(Command::Wear(item)));
    }
}

fn item_in(cell: usize, loadout: &Loadout) -> Option<&ItemCard> {
    match Slot::ALL.get(cell) {
        Some(&slot) => Outfit::from(loadout).in_slot(slot),
        None => loadout.bag.get(cell - WORN_SLOTS),
    }
}

fn cell_count(loadout: &Loadout) -> usize {
    WORN_SLOTS + loadout.bag.len().max(loadout.bag_size.into())
}

impl Screen for Bag {
    fn id(&self) -> ScreenId {
        if self.compactor.is_some() { ScreenId::Compactor } else { ScreenId::Bag }
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if self.closes_next {
            return Transition::Close;
        }
        if let Some(SellConfirmation { item, dialog }) = &mut self.sell_confirmation {
            let answer = dialog.update(&context.input, &mut context.sound);
            if answer == Some(true) {
                context.session.send(&ClientMessage::Command(Command::Sell(*item)));
            }
            self.sell_confirmation.take_if(|_| answer.is_some());
            return Transition::Stay;
        }
        self.grid.update(&context.input, cell_count(context.session.replica().loadout()), &mut context.sound);
        self.grid.scroll(VISIBLE_ROWS);
        if let Some((command, sound)) = self.command_from_input(context) {
            context.session.send(&ClientMessage::Command(command));
            context.sound.play(sound);
        }
        if self.compactor.is_none() && context.input.pressed(Button::X) {
            wear_best(context);
        } else if self.compactor.is_none() && context.input.pressed(Button::R1) {
            let is_offered = !context.session.replica().build().offer.is_empty();
            context.sound.play(Sound::Page);
            self.closes_next = is_offered;
            return if is_offered {
                Transition::open(BoonChoice::default())
            } else {
                Transition::open(BuildScreen::default())
            };
        }
        Transition::close_if(context.cancels() || context.input.pressed(Button::Select))
    }

    fn shown_item<'a>(&'a self, context: &'a Context) -> Option<&'a ItemCard> {
        item_in(self.grid.cursor, context.session.replica().loadout()).filter(|_| self.sell_confirmation.is_none())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let loadout = context.session.replica().loadout();
        draw_header(ui, context, if self.compactor.is_some() { "Dungeon Compactor" } else { "Gear and loot" });
        if let Some(SellConfirmation { dialog, .. }) = &self.sell_confirmation {
            return dialog.draw(ui);
        }
        let inside = ui.panel(SLOTS_PANEL);
        ui.icon_text(inside.x + 4, inside.y + 4, "icon.defence", TextStyle::new(SILVER), "Worn");
        item::draw_bag_count(ui, inside.x + 4, inside.y + 88, loadout);
        for (cell, column, row) in self.grid.visible_cells(cell_count(loadout), VISIBLE_ROWS) {
            let at =
                (inside.x + 4 + column * 60, inside.y + 30 + row * (SLOT_PITCH + 4) + if row > 0 { 36 } else { 0 });
            item::draw_slot(ui, at, item_in(cell, loadout), Slot::ALL.get(cell).copied(), cell == self.grid.cursor);
        }
        let below = Rect { height: 6 * LINE_HEIGHT, ..inside.inset(4).inset_top(220) };
        let chosen = item_in(self.grid.cursor, loadout);
        item::draw_card(ui, chosen, loadout.into(), "Loot is yours once you extract.");
        let wear = if chosen.is_some() && self.grid.cursor >= WORN_SLOTS { "Wear" } else { "" };
        let if_own = |label| if chosen.is_some_and(|item| !item.is_starter) { label } else { "" };
        let Some(Compactor { art, greeting }) = &self.compactor else {
            item::draw_stats(ui, below, LINE_HEIGHT, &loadout.stats);
            let is_offered = !context.session.replica().build().offer.is_empty();
            let hint = (Button::R1, if is_offered { "Choose a boon" } else { "Boons" });
            let x = inside.right() - 4 - button_hints::width(ui, hint);
            button_hints::draw_hint(ui, x, inside.y + 4, hint, TextStyle::new(if is_offered { GOLD } else { SILVER }));
            let best = upgrades(loadout).next().map_or("", |_| "Wear best");
            return button_hints::draw_bar(
                ui,
                &[(Button::B, "Back"), (Button::A, wear), (Button::X, best), (Button::Y, if_own("Drop")), MENU_HINT],
            );
        };
        let portrait_box = Rect { width: 84, height: 76, ..below };
        ui.border(portrait_box, "ui.inset");
        ui.fit_sprite(portrait_box.inset(4), art, false);
        ui.paragraph(
            Rect::new(portrait_box.right() + 12, portrait_box.y + 18, below.width - 96, 2 * LINE_HEIGHT),
            TextStyle::new(CREAM),
            greeting,
        );
        if let Some(item) = chosen {
            draw_sell_price(ui, below.x, portrait_box.bottom() + 16, item);
        }
        button_hints::draw_bar(
            ui,
            &[
                (Button::B, "Back"),
                (Button::A, if_own("Sell")),
                (Button::X, wear),
                (Button::Y, if_own("Drop")),
                MENU_HINT,
            ],
        );
    }
}
