//! The character selection screen, which can also restore a deleted character.

use protocol::{CharacterCard, Lobby, Request};

use super::account::Account;
use super::create::Create;
use super::edit_character::EditCharacter;
use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::network::Target;
use crate::scene::{Rect, WIDTH};
use crate::session::Session;
use crate::ui::colour::{ASH, CORAL, GOLD, SILVER};
use crate::ui::{LINE, List, Painter, Pen, hints};

/// The height of a character's row, in pixels.
pub(super) const CARD: i32 = 76;
const ROWS: usize = 4;

#[derive(Clone, Copy)]
enum Row<'a> {
    Character(&'a CharacterCard),
    New,
    /// A deleted character, and the seconds left in which to restore it.
    Deleted(&'a CharacterCard, u32),
}

fn rows(lobby: &Lobby) -> impl Iterator<Item = Row<'_>> {
    let deleted = lobby.deleted.iter().map(|(character, seconds)| Row::Deleted(character, *seconds));
    lobby.characters.iter().map(Row::Character).chain(lobby.has_room.then_some(Row::New)).chain(deleted)
}

#[derive(Default)]
pub struct Characters {
    list: List,
}

impl Screen for Characters {
    fn name(&self) -> Name {
        Name::Characters
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if context.is_granted() {
            self.list.cursor = 0;
        }
        let Context { session, pad, sound, .. } = context;
        let Some(lobby) = &session.lobby else { return Step::Stay };
        self.list.update(pad, rows(lobby).count(), sound);
        self.list.scroll(ROWS);
        let chosen = rows(lobby).nth(self.list.cursor);
        let step = match chosen {
            _ if pad.pressed(Button::X) && !session.is_local() => Step::open(Account::log_in()),
            Some(Row::Character(character)) if pad.pressed(Button::Y) => {
                Step::open(EditCharacter::new(character.clone()))
            }
            Some(Row::New) if pad.confirms() => Step::open(Create::new()),
            Some(Row::Character(character)) if pad.confirms() => {
                session.play(character.id);
                Step::Stay
            }
            Some(Row::Deleted(character, _)) if pad.confirms() => {
                session.ask(Request::Undelete(character.id));
                Step::Stay
            }
            _ => {
                if context.cancels() {
                    context.disconnect();
                }
                return Step::Stay;
            }
        };
        sound.play("menu_confirm");
        step
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(lobby) = &context.session.lobby else { return };
        let inside = ui.panel(Rect::centred(12, 460, ROWS as i32 * CARD + 68));
        ui.text(inside.middle(), inside.y + 4, Pen::of(GOLD).centred(), "Who goes in?");
        let area = inside.below(34);
        for place in 0..ROWS as i32 {
            ui.border(Rect { y: area.y + place * CARD, height: CARD, ..area }.inset(2), "ui.inset");
        }
        for (index, row) in rows(lobby).enumerate().filter(|&(index, _)| self.list.shows(index, ROWS)) {
            let card = self.list.row(ui, area, CARD, index);
            let note = Pen::of(CORAL).right();
            match row {
                Row::New => _ = ui.text(card.middle(), card.y + 30, Pen::of(SILVER).centred(), "+ New character"),
                Row::Character(character) => {
                    draw_card(ui, card, character, if index == self.list.cursor { "walk" } else { "idle" });
                    if character.in_run {
                        ui.text(card.right() - 14, card.y + 42, note, "In a run");
                    }
                }
                Row::Deleted(character, seconds) => {
                    draw_card(ui, card, character, "idle");
                    ui.veil(Rect { width: 88, ..card }.inset(6));
                    let days = seconds.div_ceil(24 * 60 * 60);
                    let plural = if days == 1 { "" } else { "s" };
                    ui.text(card.right() - 14, card.y + 18, note, "Deleted");
                    ui.text(
                        card.right() - 14,
                        card.y + 42,
                        Pen::of(ASH).right(),
                        format_args!("{days} day{plural} left"),
                    );
                }
            }
        }
        self.list.draw_scroll_bar(ui, area, rows(lobby).count(), ROWS, CARD);
        draw_whereabouts(ui, hints::BAR.y - 2 * LINE - 10, &context.session);
        let (choose, edit) = match rows(lobby).nth(self.list.cursor) {
            Some(Row::Character(_)) => ("Choose", "Edit"),
            Some(Row::Deleted(..)) => ("Bring back", ""),
            _ => ("Choose", ""),
        };
        let log_in = if context.session.is_local() { "" } else { "Log in" };
        hints::bar(ui, &[(Button::A, choose), (Button::Y, edit), (Button::X, log_in), (Button::B, "Back")]);
    }
}

/// Draws a character's sprite, name, level and class in a row of height [`CARD_HEIGHT`].
pub(super) fn draw_card(ui: &mut Painter, row: Rect, character: &CharacterCard, pose: &str) {
    ui.portrait(row.x + 50, row.bottom() - 16, &character.art, pose, 2);
    ui.text(row.x + 100, row.y + 18, Pen::PLAIN, &character.name);
    ui.text(row.x + 100, row.y + 42, Pen::of(SILVER), format_args!("Level {} {}", character.level, character.class));
}

/// Draws the server's address and key fingerprint on two lines, or a label for the offline world.
pub(super) fn draw_whereabouts(ui: &mut Painter, y: i32, session: &Session) {
    let (line, pen) = (Rect::centred(y, WIDTH - 20, LINE), Pen::of(SILVER).centred());
    match (&session.target, session.server_key) {
        (Target::Server(_) | Target::Host, Some(key)) => {
            match (&session.target, &session.hosted_at) {
                (Target::Server(address), _) => ui.paragraph(line, pen, address),
                (_, Some(address)) => ui.paragraph(line, pen, format_args!("Hosting at {address}")),
                (_, None) => ui.paragraph(line, pen, "Hosting, but on no network. Check the Wi-Fi."),
            };
            ui.text(line.middle(), y + LINE, Pen::of(ASH).centred(), format_args!("Fingerprint {key}"));
        }
        _ => _ = ui.text(line.middle(), y + LINE / 2, pen, "The offline world"),
    }
}
