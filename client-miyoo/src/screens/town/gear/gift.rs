//! The screen for giving an item to a party member.

use protocol::{CharacterCard, ItemCard, Request};

use crate::audio::Sound;
use crate::input::button::Button;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{GOLD, SILVER};
use crate::ui::item::{self, SLOTS_PANEL};
use crate::ui::{List, Outfit, Painter, ROW_HEIGHT, TextStyle, button_hints};

pub(crate) struct Gift {
    item: ItemCard,
    /// The other party members when the screen opened. The list is fixed, so that the cursor cannot shift to someone
    /// else.
    recipients: Vec<CharacterCard>,
    list: List,
}

impl Gift {
    pub fn new(item: &ItemCard, context: &Context) -> Self {
        let friends = context.session.social.party.iter().filter(|who| Some(who.id) != context.session.character());
        Self { item: item.clone(), recipients: friends.cloned().collect(), list: List::default() }
    }
}

impl Screen for Gift {
    fn id(&self) -> ScreenId {
        ScreenId::Gift
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        let Some(friend) = self.recipients.get(self.list.cursor) else { return Transition::Close };
        if context.poll_granted() {
            context.toasts.show(&format!("{} now has {}.", friend.name, self.item.name), None);
            context.sound.play(Sound::Gift);
            return Transition::Close;
        }
        if context.confirms() {
            context.session.request(Request::Give { item: self.item.id, to: friend.name.clone() });
        } else if !context.session.has_pending_request() {
            self.list.update(&context.input, self.recipients.len(), &mut context.sound);
        }
        Transition::close_if(context.cancels())
    }

    fn shown_item<'a>(&'a self, _: &'a Context) -> Option<&'a ItemCard> {
        Some(&self.item)
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        let inside = ui.panel(SLOTS_PANEL);
        ui.icon_text(inside.centre_x(), inside.y + 6, "icon.gift", TextStyle::new(GOLD).centred(), "Give it to");
        for (index, friend) in self.recipients.iter().enumerate() {
            let row = self.list.draw_row(ui, inside.inset_top(40), 2 * ROW_HEIGHT, index);
            ui.hero(row.x + 40, row.bottom() - 14, [&friend.art, &friend.weapon], "idle", 2);
            ui.text(row.x + 76, row.y + 28, TextStyle::PLAIN, &friend.name);
        }
        ui.paragraph(inside.inset_top(300), TextStyle::new(SILVER).centred(), "It is theirs for good.");
        item::draw_card(ui, Some(&self.item), Outfit::default(), "");
        button_hints::draw_bar(ui, &[(Button::A, "Give"), (Button::B, "Back")]);
    }
}
