//! The equipment tab of the town's inventory screen: the six gear slots, "Wear best" and the gear sets.

use protocol::{ItemCard, Profile, Request, Slot};

use crate::audio::AudioQueue;
use crate::gfx::draw_list::Rect;
use crate::input::state::InputState;
use crate::ui::colour::{ASH, LIME};
use crate::ui::item::{self, SLOTS_PANEL};
use crate::ui::{LINE_HEIGHT, List, Outfit, Painter, ROW_HEIGHT, TextStyle};

const SLOT_ROW_HEIGHT: i32 = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Row {
    Slot(Slot),
    WearBest,
    Sets,
}

const ACTION_ROWS: [(Row, &str); 2] = [(Row::WearBest, "Wear best"), (Row::Sets, "Saved sets")];

#[derive(Default)]
pub(super) struct Equipment(List);

/// Returns the request that wears the stash's best item in each slot, or the reason why there is nothing to do.
pub(crate) fn wear_best_request(profile: &Profile) -> Result<Request, &'static str> {
    let upgrades: Vec<_> = Outfit::from(profile).best_upgrades(&profile.stash).map(|item| item.id).collect();
    if upgrades.is_empty() { Err("You already wear your best.") } else { Ok(Request::WearAll(upgrades)) }
}

impl Equipment {
    pub fn update(&mut self, input: &InputState, sound: &mut AudioQueue) {
        self.0.update(input, Slot::ALL.len() + ACTION_ROWS.len(), sound);
    }

    pub fn row(&self) -> Row {
        Slot::ALL.get(self.0.cursor).map_or_else(|| ACTION_ROWS[self.0.cursor - Slot::ALL.len()].0, |&it| Row::Slot(it))
    }

    pub fn selected<'a>(&self, profile: &'a Profile) -> Option<&'a ItemCard> {
        let Row::Slot(slot) = self.row() else { return None };
        Outfit::from(profile).in_slot(slot)
    }

    pub fn draw(&self, ui: &mut Painter, profile: &Profile) {
        let outfit = Outfit::from(profile);
        let inside = ui.panel(SLOTS_PANEL);
        for (index, slot) in Slot::ALL.into_iter().enumerate() {
            let row = self.0.draw_row(ui, inside, SLOT_ROW_HEIGHT, index);
            item::draw_slot(ui, (row.x + 6, row.y + 4), outfit.in_slot(slot), Some(slot), false);
            let words = Rect::new(row.x + 56, row.y + 14, row.width - 82, 2 * LINE_HEIGHT);
            match outfit.in_slot(slot) {
                Some(item) => item::draw_name(ui, words, item),
                None => _ = ui.paragraph(words, TextStyle::new(ASH), format_args!("{}: empty", item::slot_name(slot))),
            }
            if outfit.best_upgrades(&profile.stash).any(|item| item.slot == slot) {
                ui.text(row.right() - 8, words.y, TextStyle::new(LIME).right(), '▲');
            }
        }
        let actions = List::at(self.0.cursor.wrapping_sub(Slot::ALL.len()));
        let area = inside.inset_top(Slot::ALL.len() as i32 * SLOT_ROW_HEIGHT + 2);
        for (index, (_, label)) in ACTION_ROWS.into_iter().enumerate() {
            actions.draw_text_row(ui, Rect { height: ROW_HEIGHT, ..area }, index, label);
        }
        let placeholder = match self.row() {
            Row::Slot(_) => "Nothing is worn here.",
            Row::WearBest => "Puts on the strongest item in your stash for each slot.",
            Row::Sets => "Save what you wear, and put it all back on with one press.",
        };
        item::draw_card(ui, self.selected(profile), outfit, placeholder);
    }
}
