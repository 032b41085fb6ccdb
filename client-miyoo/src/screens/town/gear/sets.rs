//! The gear sets screen, which saves what the character wears and puts it back on.

use protocol::{GEAR_SETS, ItemCard, ItemId, Profile, Request, Slot};

use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Confirmation, Context, Receipt, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, GOLD, LIME, SILVER};
use crate::ui::{Dialog, List, Painter, TextStyle, button_hints, item};

const ROW_HEIGHT: i32 = 96;

#[derive(Default)]
pub(super) struct GearSets {
    list: List,
    confirmation: Option<Confirmation>,
    receipt: Option<Receipt>,
}

/// Returns the items of `set` that are among `items`.
fn members<'a>(set: &'a [ItemId], items: &'a [ItemCard]) -> impl Iterator<Item = &'a ItemCard> {
    items.iter().filter(|item| set.contains(&item.id))
}

/// Returns the items of `set` that the character still has, in town.
fn owned<'a>(set: &'a [ItemId], profile: &'a Profile) -> impl Iterator<Item = &'a ItemCard> {
    members(set, &profile.worn).chain(members(set, &profile.stash))
}

impl GearSets {
    fn wear(&mut self, context: &mut Context) {
        let Some(profile) = &context.session.profile else { return };
        let set = &profile.gear_sets[self.list.cursor];
        let stashed: Vec<ItemId> = members(set, &profile.stash).map(|item| item.id).collect();
        if stashed.is_empty() {
            let is_worn = owned(set, profile).next().is_some();
            return context.show_error(if is_worn { "You wear it already." } else { "There is nothing in that set." });
        }
        self.receipt = Some(Receipt { sound: Sound::Equip, text: format!("You wear set {}.", self.list.cursor + 1) });
        context.session.request(Request::WearAll(stashed));
    }

    fn save(&mut self, context: &mut Context) {
        let Some(profile) = &context.session.profile else { return };
        let request = Request::SaveGearSet(self.list.cursor as u8);
        self.receipt = Some(Receipt { sound: Sound::Key, text: format!("Saved as set {}.", self.list.cursor + 1) });
        if owned(&profile.gear_sets[self.list.cursor], profile).next().is_none() {
            return context.session.request(request);
        }
        let text = "What you wear now will take its place. Its items stay yours.";
        let dialog = Dialog::new("Replace this set?", text, "Keep it", "Replace it");
        self.confirmation = Some(Confirmation { request, dialog });
        context.sound.play(Sound::MenuConfirm);
    }
}

impl Screen for GearSets {
    fn id(&self) -> ScreenId {
        ScreenId::Sets
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted()
            && let Some(receipt) = &self.receipt
        {
            context.show_receipt(receipt);
        }
        if context.update_confirmation(&mut self.confirmation) {
            return Transition::Stay;
        }
        self.list.update(&context.input, GEAR_SETS, &mut context.sound);
        if context.input.confirms() {
            self.wear(context);
        } else if context.input.pressed(Button::Y) {
            self.save(context);
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(profile) = &context.session.profile else { return };
        if let Some(confirmation) = &self.confirmation {
            return confirmation.dialog.draw(ui);
        }
        let inside = ui.panel(Rect::centred(36, 560, 360));
        ui.icon_text(inside.centre_x(), inside.y + 4, "icon.loadout", TextStyle::new(GOLD).centred(), "Saved sets");
        for (index, set) in profile.gear_sets.iter().enumerate() {
            let row = self.list.draw_row(ui, inside.inset_top(38), ROW_HEIGHT, index);
            ui.text(row.x + 20, row.y + 26, TextStyle::PLAIN, format_args!("Set {}", index + 1));
            let (x, y) = (row.x + 20, row.y + 52);
            match set.len() - owned(set, profile).count() {
                _ if set.is_empty() => ui.text(x, y, TextStyle::new(ASH), "Empty"),
                0 if members(set, &profile.stash).next().is_none() => ui.text(x, y, TextStyle::new(LIME), "Worn"),
                0 => ui.text(x, y, TextStyle::new(SILVER), "Ready"),
                gone => ui.text(x, y, TextStyle::new(CORAL), format_args!("{gone} gone")),
            };
            for (x, slot) in (row.x + 170..).step_by(56).zip(Slot::ALL) {
                let item = owned(set, profile).find(|item| item.slot == slot);
                item::draw_slot(ui, (x, row.y + 28), item, Some(slot), false);
            }
        }
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, "Wear"), (Button::Y, "Save what you wear")]);
    }
}
