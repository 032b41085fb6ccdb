//! The screen that links a Nostr key to the account, so that its lines on the World channel show under the character's
//! name.

use protocol::{ClientMessage, KeyLink, MAX_CHAT_CHARS, Request};

use super::listing::ListingRequest;
use super::{Context, Screen, ScreenId, Transition};
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::ui::colour::{CREAM, GOLD, LIME, SILVER, SKY};
use crate::ui::{LINE_HEIGHT, Painter, TextStyle, button_hints};

const PANEL: Rect = Rect::centred(40, 560, 360);

#[derive(Default)]
pub(super) struct KeyLinkScreen(ListingRequest);

impl Screen for KeyLinkScreen {
    fn id(&self) -> ScreenId {
        ScreenId::KeyLink
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted() {
            context.sound.play(Sound::MenuConfirm);
            self.0 = ListingRequest::default();
        }
        self.0.poll(context, &ClientMessage::GetKeyLink, |listings| &mut listings.key_link);
        let Context { input, session, .. } = context;
        match &session.listings.key_link {
            _ if session.has_pending_request() => {}
            Some(KeyLink::Answered(key)) if input.confirms() => session.request(Request::LinkKey(key.clone())),
            Some(KeyLink::Answered(_) | KeyLink::Linked { .. }) if input.pressed(Button::Y) => {
                session.request(Request::UnlinkKey)
            }
            _ => {}
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(PANEL);
        ui.icon_text(inside.centre_x(), inside.y + 4, "icon.world", TextStyle::new(GOLD).centred(), "Your Nostr key");
        let (heading, colour, value, [accept, reject]) = match &context.session.listings.key_link {
            None => return button_hints::draw_bar(ui, &[(Button::B, "Back")]),
            Some(KeyLink::Challenge { note, .. }) => {
                ("To link a key, post this from any Nostr app:", SKY, note, [""; 2])
            }
            Some(KeyLink::Answered(key)) => {
                ("This key has posted your code. Is it yours?", SKY, key, ["It is mine", "Not mine"])
            }
            Some(KeyLink::Linked { key, .. }) => ("This key is linked to your account:", LIME, key, ["", "Unlink"]),
        };
        ui.text(inside.centre_x(), inside.y + 44, TextStyle::new(CREAM).centred(), heading);
        let width = inside.width - 80;
        let plate = Rect::centred(inside.y + 74, width + 24, ui.text_height(value, width) + 24);
        ui.border(plate, "ui.inset");
        ui.paragraph(Rect::centred(plate.y + 14, width, plate.height - 24), TextStyle::new(colour).centred(), value);
        let style = TextStyle::new(SILVER).centred();
        let text = "What a linked key says on the World channel shows on this server under your character's name.";
        let mut y = ui.paragraph(inside.inset_top(plate.bottom() + 14 - inside.y), style, text) + 12;
        if let Some(KeyLink::Linked { hashtag, .. }) = &context.session.listings.key_link {
            let text = format_args!("To speak, post up to {MAX_CHAT_CHARS} letters and #{hashtag}");
            ui.paragraph(inside.inset_top(y - inside.y), TextStyle::PLAIN.centred(), text);
        }
        if let Some(KeyLink::Challenge { relays, .. }) = &context.session.listings.key_link {
            y = ui.paragraph(inside.inset_top(y - inside.y), style, "The app must post to one of these relays:");
            for (relay, y) in relays.iter().zip((y..inside.bottom() - LINE_HEIGHT).step_by(LINE_HEIGHT as usize)) {
                ui.paragraph(Rect { y, height: LINE_HEIGHT, ..inside }, TextStyle::PLAIN.centred(), relay);
            }
        }
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, accept), (Button::Y, reject)]);
    }
}
