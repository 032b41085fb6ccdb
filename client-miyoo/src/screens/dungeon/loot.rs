//! The loot screen, for taking items from a corpse or a pile. It does not pause the run.

use protocol::{ClientMessage, Command, ItemId, Role};

use super::hud::draw_header;
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::{ASH, LIME};
use crate::ui::item::{self, SLOTS_PANEL};
use crate::ui::{LINE, List, Painter, Pen, hints};

const ROWS: usize = 5;
const ROW: i32 = 52;
/// The interval between items during "Take all", so that each pickup sound is heard.
const TAKE_MS: u32 = 100;
/// The interval between search commands, in case one is lost with the connection or cancelled by a final step.
const SEARCH_MS: u32 = 200;

#[derive(Default)]
pub(super) struct Loot {
    list: List,
    /// The items still to be requested, in reverse order.
    wanted: Vec<ItemId>,
    wait_ms: u32,
}

impl Loot {
    /// Returns whether the nearest usable object is a corpse, or is one of several items in reach.
    pub fn is_at_hand(context: &Context) -> bool {
        let (replica, here) = (&context.session.replica, context.field.body().position);
        match replica.at_hand(here).map(|(_, figure)| &figure.role) {
            Some(Role::Loot(_)) => {
                replica.in_reach(here).filter(|(_, it)| matches!(it.role, Role::Loot(_))).count() > 1
            }
            role => role == Some(&Role::Corpse),
        }
    }
}

fn is_anything_left(context: &Context) -> bool {
    let mut near = context.session.replica.in_reach(context.field.body().position);
    near.any(|(_, figure)| matches!(figure.role, Role::Loot(_) | Role::Corpse))
}

impl Screen for Loot {
    fn name(&self) -> Name {
        Name::Loot
    }

    fn update(&mut self, context: &mut Context) -> Step {
        let (pile, pad) = (context.session.replica.pile(), &context.pad);
        self.list.cursor = self.list.cursor.min(pile.len().saturating_sub(1));
        self.list.update(pad, pile.len(), &mut context.sound);
        self.list.scroll(ROWS);
        if pad.pressed(Button::X) {
            self.wanted = pile.iter().rev().map(|find| find.item.id).collect();
        } else if pad.pressed(Button::A) || pad.pressed(Button::R1) {
            (self.wanted, self.wait_ms) =
                (pile.get(self.list.cursor).map(|find| find.item.id).into_iter().collect(), 0);
        }
        self.wait_ms = self.wait_ms.saturating_sub(context.elapsed_ms);
        if self.wait_ms == 0 {
            let order = self.wanted.pop().map(|id| (Command::Take(id), TAKE_MS));
            if let Some((command, wait_ms)) = order.or(pile.is_empty().then_some((Command::Search, SEARCH_MS))) {
                context.session.send(&ClientMessage::Command(command));
                self.wait_ms = wait_ms;
            }
        }
        Step::close_if(context.cancels() || !is_anything_left(context))
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let (pile, loadout) = (context.session.replica.pile(), context.session.replica.loadout());
        draw_header(ui, context, "Loot");
        let inside = ui.panel(SLOTS_PANEL);
        item::bag_count(ui, inside.x + 4, inside.y + 4, loadout);
        ui.text(inside.right() - 4, inside.y + 4, Pen::of(ASH).right(), format_args!("{} here", pile.len()));
        let rows = inside.below(30);
        for (index, find) in self.list.in_view(pile, ROWS) {
            let row = self.list.row(ui, rows, ROW, index);
            item::slot(ui, (row.x + 6, row.y + 6), Some(&find.item), None, false);
            item::name(ui, Rect::new(row.x + 56, row.y + 18, row.width - 64, 2 * LINE), &find.item);
        }
        let chosen = pile.get(self.list.cursor);
        if let Some(owner) = chosen.and_then(|find| find.owner.as_ref()) {
            let words = format_args!("Carry it out, and {owner} gets it back. It takes no room.");
            ui.paragraph(rows.below(ROWS as i32 * ROW + 6), Pen::of(LIME).centred(), words);
        }
        item::card(ui, chosen.map(|find| &find.item), &loadout.worn, "Searching");
        hints::bar(ui, &[(Button::A, "Take"), (Button::X, "Take all"), (Button::B, "Back"), (Button::Start, "Menu")]);
    }
}
