//! The list of the stashed items that fit one gear slot, best first.

use std::cmp::Reverse;

use protocol::{ItemCard, Profile, Request, Slot};

use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{GOLD, LIME};
use crate::ui::item::{self, SLOTS_PANEL};
use crate::ui::{LINE_HEIGHT, List, Outfit, Painter, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 7;
const ROW_HEIGHT: i32 = 50;

pub(super) struct SlotPicker {
    slot: Slot,
    items: Vec<ItemCard>,
    list: List,
}

impl SlotPicker {
    /// Returns the picker, or `None` if nothing in the stash fits the slot.
    pub fn new(slot: Slot, profile: &Profile) -> Option<Self> {
        let mut items: Vec<ItemCard> = profile.stash.iter().filter(|item| item.slot == slot).cloned().collect();
        items.sort_by_key(|item| Reverse(item.rating(&profile.favoured)));
        (!items.is_empty()).then(|| Self { slot, items, list: List::default() })
    }
}

impl Screen for SlotPicker {
    fn id(&self) -> ScreenId {
        ScreenId::Slot
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted() {
            context.sound.play(Sound::Equip);
            return Transition::Close;
        }
        self.list.update(&context.input, self.items.len(), &mut context.sound);
        self.list.scroll(VISIBLE_ROWS);
        if context.input.confirms() {
            context.session.request(Request::Wear(self.items[self.list.cursor].id));
        }
        Transition::close_if(context.cancels())
    }

    fn shown_item<'a>(&'a self, _: &'a Context) -> Option<&'a ItemCard> {
        self.items.get(self.list.cursor)
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(outfit) = context.session.profile.as_ref().map(Outfit::from) else { return };
        let plate = Rect::centred(6, 400, 38);
        ui.border(plate, "ui.focus");
        let title = format_args!("{}: what fits", item::slot_name(self.slot));
        ui.text(plate.centre_x(), plate.y + 11, TextStyle::new(GOLD).centred(), title);
        let inside = ui.panel(SLOTS_PANEL);
        let rows = Rect { width: inside.width - 4, ..inside.inset_top(4) };
        for (index, item) in self.list.visible(&self.items, VISIBLE_ROWS) {
            let row = self.list.draw_row(ui, rows, ROW_HEIGHT, index);
            item::draw_slot(ui, (row.x + 6, row.y + 4), Some(item), None, false);
            item::draw_name(ui, Rect::new(row.x + 56, row.y + 16, row.width - 82, 2 * LINE_HEIGHT), item);
            if outfit.is_upgrade(item) {
                ui.text(row.right() - 8, row.y + 16, TextStyle::new(LIME).right(), '▲');
            }
        }
        self.list.draw_scroll_bar(ui, rows, self.items.len(), VISIBLE_ROWS, ROW_HEIGHT);
        item::draw_card(ui, self.shown_item(context), outfit, "");
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, "Wear")]);
    }
}
