//! The character selection screen, which can also restore a deleted character.

use protocol::{CharacterCard, CharacterList, Request};

use super::account::AccountScreen;
use super::character_card::{CARD_HEIGHT, draw_card};
use super::create::CreateCharacter;
use super::edit_character::EditCharacter;
use crate::audio::Sound;
use crate::gfx::draw_list::{Rect, WIDTH};
use crate::input::button::Button;
use crate::net::session::Session;
use crate::net::transport::ServerTarget;
use crate::screens::{BaseScreen, Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, GOLD, SILVER};
use crate::ui::{LINE_HEIGHT, List, Painter, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 4;

#[derive(Clone, Copy)]
enum Row<'a> {
    Character(&'a CharacterCard),
    New,
    /// A deleted character, and the seconds left in which to restore it.
    Deleted(&'a CharacterCard, u32),
}

fn rows(roster: &CharacterList) -> impl Iterator<Item = Row<'_>> {
    let deleted = roster.deleted.iter().map(|deleted| Row::Deleted(&deleted.character, deleted.seconds_left));
    roster.characters.iter().map(Row::Character).chain(roster.can_create.then_some(Row::New)).chain(deleted)
}

#[derive(Default)]
pub(crate) struct CharacterSelect {
    list: List,
}

impl Screen for CharacterSelect {
    fn id(&self) -> ScreenId {
        ScreenId::Characters
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::AUTOPLAY_CONFIRMS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted() {
            self.list.cursor = 0;
        }
        let Context { session, input, sound, rng, .. } = context;
        let Some(roster) = &session.character_list else { return Transition::Stay };
        self.list.update(input, rows(roster).count(), sound);
        self.list.scroll(VISIBLE_ROWS);
        let chosen = rows(roster).nth(self.list.cursor);
        let transition = match chosen {
            _ if input.pressed(Button::X) && !session.is_local() => Transition::open(AccountScreen::for_login()),
            Some(Row::Character(character)) if input.pressed(Button::Y) => {
                Transition::open(EditCharacter::new(character.clone()))
            }
            Some(Row::New) if input.confirms() => Transition::open(CreateCharacter::new(rng)),
            Some(Row::Character(character)) if input.confirms() => {
                session.select_character(character.id);
                Transition::Stay
            }
            Some(Row::Deleted(character, _)) if input.confirms() => {
                session.request(Request::Undelete(character.id));
                Transition::Stay
            }
            _ => {
                if context.cancels() {
                    context.session.quit();
                }
                return Transition::Stay;
            }
        };
        sound.play(Sound::MenuConfirm);
        transition
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(roster) = &context.session.character_list else { return };
        let inside = ui.panel(Rect::centred(12, 460, VISIBLE_ROWS as i32 * CARD_HEIGHT + 68));
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(GOLD).centred(), "Who goes in?");
        let area = inside.inset_top(34);
        for slot in 0..VISIBLE_ROWS as i32 {
            ui.border(Rect { y: area.y + slot * CARD_HEIGHT, height: CARD_HEIGHT, ..area }.inset(2), "ui.inset");
        }
        for (index, row) in rows(roster).enumerate().filter(|&(index, _)| self.list.is_visible(index, VISIBLE_ROWS)) {
            let card = self.list.draw_row(ui, area, CARD_HEIGHT, index);
            let note = TextStyle::new(CORAL).right();
            match row {
                Row::New => {
                    _ = ui.text(card.centre_x(), card.y + 30, TextStyle::new(SILVER).centred(), "+ New character")
                }
                Row::Character(character) => {
                    draw_card(ui, card, character, if index == self.list.cursor { "walk" } else { "idle" });
                    if character.is_in_run {
                        ui.text(card.right() - 14, card.y + 42, note, "In a run");
                    }
                }
                Row::Deleted(character, seconds) => {
                    draw_card(ui, card, character, "idle");
                    ui.dim(Rect { width: 88, ..card }.inset(6));
                    let days = seconds.div_ceil(24 * 60 * 60);
                    let plural = if days == 1 { "" } else { "s" };
                    ui.text(card.right() - 14, card.y + 18, note, "Deleted");
                    ui.text(
                        card.right() - 14,
                        card.y + 42,
                        TextStyle::new(ASH).right(),
                        format_args!("{days} day{plural} left"),
                    );
                }
            }
        }
        self.list.draw_scroll_bar(ui, area, rows(roster).count(), VISIBLE_ROWS, CARD_HEIGHT);
        draw_server_info(ui, button_hints::BAR.y - 2 * LINE_HEIGHT - 10, &context.session);
        let (choose, edit) = match rows(roster).nth(self.list.cursor) {
            Some(Row::Character(_)) => ("Choose", "Edit"),
            Some(Row::Deleted(..)) => ("Bring back", ""),
            _ => ("Choose", ""),
        };
        let log_in = if context.session.is_local() { "" } else { "Log in" };
        button_hints::draw_bar(ui, &[(Button::A, choose), (Button::Y, edit), (Button::X, log_in), (Button::B, "Back")]);
    }
}

impl BaseScreen for CharacterSelect {}

/// Draws the server's address and key fingerprint on two lines, or "The offline world" when playing offline.
pub(crate) fn draw_server_info(ui: &mut Painter, y: i32, session: &Session) {
    let line = Rect::centred(y, WIDTH - 20, LINE_HEIGHT);
    let style = TextStyle::new(SILVER).centred();
    match (&session.target, session.server_key) {
        (ServerTarget::Server(_) | ServerTarget::Host, Some(key)) => {
            match (&session.target, &session.local_server.hosted_at) {
                (ServerTarget::Server(address), _) => ui.paragraph(line, style, address),
                (_, Some(address)) => ui.paragraph(line, style, format_args!("Hosting at {address}")),
                (_, None) => ui.paragraph(line, style, "Hosting, but on no network. Check the Wi-Fi."),
            };
            ui.text(line.centre_x(), y + LINE_HEIGHT, TextStyle::new(ASH).centred(), format_args!("Fingerprint {key}"));
        }
        _ => _ = ui.text(line.centre_x(), y + LINE_HEIGHT / 2, style, "The offline world"),
    }
}
