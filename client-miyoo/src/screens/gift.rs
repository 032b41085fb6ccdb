//! The screen for giving an item to a party member.

use protocol::{CharacterCard, ItemCard, Request};

use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::ui::colour::{GOLD, SILVER};
use crate::ui::item::{self, SLOTS_PANEL};
use crate::ui::{List, Painter, Pen, ROW, hints};

pub(super) struct Gift {
    item: ItemCard,
    /// The other party members when the screen opened. The list is fixed, so that the cursor cannot shift to someone
    /// else.
    friends: Vec<CharacterCard>,
    list: List,
}

impl Gift {
    pub fn new(item: &ItemCard, context: &Context) -> Self {
        let friends = context.session.company.party.iter().filter(|who| Some(who.id) != context.session.character());
        Self { item: item.clone(), friends: friends.cloned().collect(), list: List::default() }
    }
}

impl Screen for Gift {
    fn name(&self) -> Name {
        Name::Gift
    }

    fn update(&mut self, context: &mut Context) -> Step {
        let Some(friend) = self.friends.get(self.list.cursor) else { return Step::Close };
        if context.is_granted() {
            context.toasts.say(&format!("{} now has {}.", friend.name, self.item.name), None);
            context.sound.play("gift");
            return Step::Close;
        }
        if context.confirms() {
            context.session.ask(Request::Give { item: self.item.id, to: friend.name.clone() });
        } else if !context.session.is_asking() {
            self.list.update(&context.pad, self.friends.len(), &mut context.sound);
        }
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        let inside = ui.panel(SLOTS_PANEL);
        ui.labelled(inside.middle(), inside.y + 6, "icon.gift", Pen::of(GOLD).centred(), "Give it to");
        for (index, friend) in self.friends.iter().enumerate() {
            let row = self.list.row(ui, inside.below(40), 2 * ROW, index);
            ui.portrait(row.x + 40, row.bottom() - 14, &friend.art, "idle", 2);
            ui.text(row.x + 76, row.y + 28, Pen::PLAIN, &friend.name);
        }
        ui.paragraph(inside.below(300), Pen::of(SILVER).centred(), "It is theirs for good.");
        item::card(ui, Some(&self.item), &[], "");
        hints::bar(ui, &[(Button::A, "Give"), (Button::B, "Back")]);
    }
}
