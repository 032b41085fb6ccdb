//! The loot screen, for taking items from a corpse or a pile. It does not pause the run.

use protocol::{ClientMessage, Command, ItemCard, ItemId, Role};

use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::modes::dungeon::hud::draw_header;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, LIME};
use crate::ui::item::{self, SLOTS_PANEL};
use crate::ui::{LINE_HEIGHT, List, Painter, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 5;
const ROW_HEIGHT: i32 = 52;
/// The interval between items during "Take all", so that each pickup sound is heard.
const TAKE_INTERVAL_MS: u32 = 100;
/// The interval between `Search` commands, which ask the server to list the loot, until the list arrives. A command is
/// lost if the connection drops, and cancelled if the hero is still moving.
const SEARCH_RETRY_MS: u32 = 200;

#[derive(Default)]
pub(in crate::modes::dungeon) struct LootScreen {
    list: List,
    /// The items still to be requested, in reverse order.
    take_queue: Vec<ItemId>,
    next_command_in_ms: u32,
}

impl LootScreen {
    /// Returns whether the nearest usable object is a corpse, or is one of several items in reach.
    pub fn can_open(context: &Context) -> bool {
        let replica = context.session.replica();
        let here = context.world.body().position;
        match replica.nearest_usable(here).map(|(_, archetype)| &archetype.role) {
            Some(Role::Loot(_)) => {
                replica.usable_in_reach(here).filter(|(_, it)| matches!(it.role, Role::Loot(_))).count() > 1
            }
            role => role == Some(&Role::Corpse),
        }
    }
}

fn is_anything_left(context: &Context) -> bool {
    let mut near = context.session.replica().usable_in_reach(context.world.body().position);
    near.any(|(_, archetype)| matches!(archetype.role, Role::Loot(_) | Role::Corpse))
}

impl Screen for LootScreen {
    fn id(&self) -> ScreenId {
        ScreenId::Loot
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let pile = context.session.replica().nearby_loot();
        let input = &context.input;
        self.list.cursor = self.list.cursor.min(pile.len().saturating_sub(1));
        self.list.update(input, pile.len(), &mut context.sound);
        self.list.scroll(VISIBLE_ROWS);
        if input.pressed(Button::X) {
            self.take_queue = pile.iter().rev().map(|entry| entry.item.id).collect();
        } else if input.pressed(Button::A) || input.pressed(Button::R1) {
            self.take_queue = pile.get(self.list.cursor).map(|entry| entry.item.id).into_iter().collect();
            self.next_command_in_ms = 0;
        } else if let Some(entry) =
            pile.get(self.list.cursor).filter(|it| input.pressed(Button::Y) && it.owner.is_none())
        {
            context.session.send(&ClientMessage::Command(Command::TakeAndWear(entry.item.id)));
            context.sound.play(Sound::Equip);
            return Transition::Stay;
        }
        self.next_command_in_ms = self.next_command_in_ms.saturating_sub(context.elapsed_ms);
        if self.next_command_in_ms == 0 {
            let order = self.take_queue.pop().map(|id| (Command::Take(id), TAKE_INTERVAL_MS));
            if let Some((command, wait_ms)) = order.or(pile.is_empty().then_some((Command::Search, SEARCH_RETRY_MS))) {
                context.session.send(&ClientMessage::Command(command));
                self.next_command_in_ms = wait_ms;
            }
        }
        Transition::close_if(context.cancels() || !is_anything_left(context))
    }

    fn shown_item<'a>(&'a self, context: &'a Context) -> Option<&'a ItemCard> {
        context.session.replica().nearby_loot().get(self.list.cursor).map(|entry| &entry.item)
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let pile = context.session.replica().nearby_loot();
        let loadout = context.session.replica().loadout();
        draw_header(ui, context, "Loot");
        let inside = ui.panel(SLOTS_PANEL);
        item::draw_bag_count(ui, inside.x + 4, inside.y + 4, loadout);
        ui.text(inside.right() - 4, inside.y + 4, TextStyle::new(ASH).right(), format_args!("{} here", pile.len()));
        let rows = inside.inset_top(30);
        for (index, entry) in self.list.visible(pile, VISIBLE_ROWS) {
            let row = self.list.draw_row(ui, rows, ROW_HEIGHT, index);
            item::draw_slot(ui, (row.x + 6, row.y + 6), Some(&entry.item), None, false);
            item::draw_name(ui, Rect::new(row.x + 56, row.y + 18, row.width - 64, 2 * LINE_HEIGHT), &entry.item);
        }
        let chosen = pile.get(self.list.cursor);
        if let Some(owner) = chosen.and_then(|entry| entry.owner.as_ref()) {
            let text = format_args!("Carry it out, and {owner} gets it back. It takes no room.");
            ui.paragraph(rows.inset_top(VISIBLE_ROWS as i32 * ROW_HEIGHT + 6), TextStyle::new(LIME).centred(), text);
        }
        item::draw_card(ui, chosen.map(|entry| &entry.item), loadout.into(), "Searching");
        let wear = if chosen.is_some_and(|entry| entry.owner.is_none()) { "Wear now" } else { "" };
        button_hints::draw_bar(
            ui,
            &[
                (Button::A, "Take"),
                (Button::X, "Take all"),
                (Button::Y, wear),
                (Button::B, "Back"),
                (Button::Start, "Menu"),
            ],
        );
    }
}
