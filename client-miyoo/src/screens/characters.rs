//! Choosing a character.

use super::create::Create;
use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::network::Target;
use crate::scene::{Rect, WIDTH};
use crate::session::Session;
use crate::ui::colour::{ASH, CORAL, GOLD, SILVER};
use crate::ui::{LINE, List, Painter, Pen, hints};

const CARD: i32 = 76;

#[derive(Default)]
pub struct Characters {
    list: List,
}

impl Screen for Characters {
    fn name(&self) -> Name {
        Name::Characters
    }

    fn update(&mut self, context: &mut Context) -> Step {
        let Some(lobby) = &context.session.lobby else { return Step::Stay };
        let rows = (lobby.characters.len() + 1).min(lobby.most_characters.into());
        self.list.update(&context.pad, rows, &mut context.sound);
        let chosen = lobby.characters.get(self.list.cursor).map(|character| character.id);
        match chosen {
            _ if context.cancels() => context.disconnect(),
            _ if !context.confirms() => {}
            Some(character) => context.session.play(character),
            None => return Step::open(Create::new()),
        }
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(lobby) = &context.session.lobby else { return };
        let inside = ui.panel(Rect::centred(12, 460, 4 * CARD + 68));
        ui.text(inside.middle(), inside.y + 4, Pen::of(GOLD).centred(), "Who goes in?");
        for index in 0..usize::from(lobby.most_characters).min(4) {
            let rows = inside.below(34);
            ui.border(Rect { y: rows.y + index as i32 * CARD, height: CARD, ..rows }.inset(2), "ui.inset");
            let row = self.list.row(ui, rows, CARD, index);
            if let Some(character) = lobby.characters.get(index) {
                let pose = if index == self.list.cursor { "walk" } else { "idle" };
                ui.portrait(row.x + 50, row.bottom() - 16, &character.art, pose, 2);
                ui.text(row.x + 100, row.y + 18, Pen::PLAIN, &character.name);
                ui.text(
                    row.x + 100,
                    row.y + 42,
                    Pen::of(SILVER),
                    format_args!("Level {} {}", character.level, character.class),
                );
                if character.in_run {
                    ui.text(row.right() - 14, row.y + 42, Pen::of(CORAL).right(), "In a run");
                }
            } else if index == lobby.characters.len() {
                ui.text(row.middle(), row.y + 30, Pen::of(SILVER).centred(), "+ New character");
            }
        }
        draw_whereabouts(ui, hints::BAR.y - 2 * LINE - 10, &context.session);
        hints::bar(ui, &[(Button::A, "Choose"), (Button::B, "Back")]);
    }
}

/// Two lines that name the server.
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
