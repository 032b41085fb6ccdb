//! The screen for muting and unmuting players in chat.

use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::scene::Rect;
use crate::ui::colour::{ASH, CORAL, GOLD, SILVER};
use crate::ui::{List, Painter, Pen, ROW, hints};

const ROWS: usize = 6;

pub(super) struct Mutes {
    /// Recent speakers, latest first, followed by the other muted players.
    names: Vec<String>,
    list: List,
}

impl Mutes {
    pub fn new(context: &Context) -> Self {
        let (session, mut names) = (&context.session, Vec::new());
        let me = session.profile.as_ref().map(|profile| &profile.character.name);
        for name in session.chat.iter().rev().map(|line| &line.speaker).chain(&context.saves.settings.muted) {
            if Some(name) != me && !names.contains(name) {
                names.push(name.clone());
            }
        }
        Self { names, list: List::default() }
    }
}

impl Screen for Mutes {
    fn name(&self) -> Name {
        Name::Mute
    }

    fn update(&mut self, context: &mut Context) -> Step {
        self.list.update(&context.pad, self.names.len(), &mut context.sound);
        self.list.scroll(ROWS);
        if let Some(name) = self.names.get(self.list.cursor).filter(|_| context.pad.confirms()) {
            context.toggle_mute(name);
        }
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(Rect::centred(50, 440, 346));
        ui.text(inside.middle(), inside.y + 4, Pen::of(GOLD).centred(), "Mute");
        let rows = inside.below(34);
        for (index, name) in self.list.in_view(&self.names, ROWS) {
            let rest = self.list.line(ui, rows, index, name);
            if context.saves.settings.is_muted(name) {
                ui.labelled(rest.right(), rest.y, "icon.mute", Pen::of(CORAL).right(), "Muted");
            }
        }
        self.list.draw_scroll_bar(ui, rows, self.names.len(), ROWS, ROW);
        if self.names.is_empty() {
            ui.text(rows.middle(), rows.y + 80, Pen::of(ASH).centred(), "Nobody else has spoken.");
        }
        let words = "You see neither the words nor the invitations of someone muted.";
        ui.paragraph(rows.below(ROWS as i32 * ROW + 14), Pen::of(SILVER).centred(), words);
        hints::bar(ui, &[(Button::A, if self.names.is_empty() { "" } else { "Change" }), (Button::B, "Back")]);
    }
}
