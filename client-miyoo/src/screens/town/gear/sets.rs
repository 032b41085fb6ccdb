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
    /// The worn items in slots that the set being put on leaves empty. Each needs a request of its own.
    to_take_off: Vec<ItemId>,
}

/// Returns the items of `set` that are among `items`.
fn members<'a>(set: &'a [ItemId], items: &'a [ItemCard]) -> impl Iterator<Item = &'a ItemCard> {
    items.iter().filter(|item| set.contains(&item.id))
}

/// Returns the items of `set` that the character still has, in town.
fn owned<'a>(set: &'a [ItemId], profile: &'a Profile) -> impl Iterator<Item = &'a ItemCard> {
    members(set, &profile.worn).chain(members(set, &profile.stash))
}

/// Returns the worn items, other than the starter kit, that are not in `set`.
fn extras<'a>(set: &'a [ItemId], profile: &'a Profile) -> impl Iterator<Item = &'a ItemCard> {
    profile.worn.iter().filter(|item| !item.is_starter && !set.contains(&item.id))
}

impl GearSets {
    fn wear(&mut self, context: &mut Context) {
        let Some(profile) = &context.session.profile else { return };
        let set = &profile.gear_sets[self.list.cursor];
        let stashed: Vec<ItemId> = members(set, &profile.stash).map(|item| item.id).collect();
        if owned(set, profile).next().is_none() {
            return context.show_error("There is nothing in that set.");
        }
        let is_replaced = |worn: &&ItemCard| owned(set, profile).any(|item| item.slot == worn.slot);
        self.to_take_off = extras(set, profile).filter(|worn| !is_replaced(worn)).map(|worn| worn.id).collect();
        self.receipt = Some(Receipt { sound: Sound::Equip, text: format!("You wear set {}.", self.list.cursor + 1) });
        context.session.request(Request::WearAll(stashed));
    }

    fn save(&mut self, context: &mut Context) {
        let Some(profile) = &context.session.profile else { return };
        if profile.worn.iter().all(|item| item.is_starter) {
            return context.show_error("You wear only the free kit.");
        }
        self.to_take_off.clear();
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
        if context.poll_granted() {
            match (self.to_take_off.pop(), &self.receipt) {
                (Some(item), _) => context.session.request(Request::TakeOff(item)),
                (None, Some(receipt)) => context.show_receipt(receipt),
                (None, None) => {}
            }
        }
        if context.update_confirmation(&mut self.confirmation) {
            return Transition::Stay;
        }
        self.list.update(&context.input, GEAR_SETS, &mut context.sound);
        let is_free = !context.session.has_pending_request();
        if is_free && context.input.confirms() {
            self.wear(context);
        } else if is_free && context.input.pressed(Button::Y) {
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
            match set.len().saturating_sub(owned(set, profile).count()) {
                _ if set.is_empty() => ui.text(x, y, TextStyle::new(ASH), "Empty"),
                0 if members(set, &profile.stash).chain(extras(set, profile)).next().is_none() => {
                    ui.text(x, y, TextStyle::new(LIME), "Worn")
                }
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
