//! The screen for muting and unmuting players in chat.

use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, GOLD, SILVER};
use crate::ui::{List, Painter, ROW_HEIGHT, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 6;
/// The room that the word "Muted" needs with its icon. A long name from another server leaves less.
const MUTED_LABEL_WIDTH: i32 = 96;

pub(crate) struct MuteList {
    /// Recent speakers, latest first, followed by the other muted players.
    names: Vec<String>,
    list: List,
}

impl MuteList {
    pub fn new(context: &Context) -> Self {
        let session = &context.session;
        let mut names = Vec::new();
        let me = session.profile.as_ref().map(|profile| &profile.character.name);
        for name in session.inbox.chat.iter().rev().map(|line| &line.speaker).chain(&context.saves.settings.muted) {
            if Some(name) != me && !names.contains(name) {
                names.push(name.clone());
            }
        }
        Self { names, list: List::default() }
    }
}

impl Screen for MuteList {
    fn id(&self) -> ScreenId {
        ScreenId::Mute
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        self.list.update(&context.input, self.names.len(), &mut context.sound);
        self.list.scroll(VISIBLE_ROWS);
        if let Some(name) = self.names.get(self.list.cursor).filter(|_| context.input.confirms()) {
            context.toggle_mute(name);
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let inside = ui.panel(Rect::centred(50, 624, 346));
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(GOLD).centred(), "Mute");
        let rows = inside.inset_top(34);
        for (index, name) in self.list.visible(&self.names, VISIBLE_ROWS) {
            let rest = self.list.draw_text_row(ui, rows, index, name);
            if context.saves.settings.is_muted(name) {
                let label = if rest.width > MUTED_LABEL_WIDTH { "Muted" } else { "" };
                ui.icon_text(rest.right(), rest.y, "icon.mute", TextStyle::new(CORAL).right(), label);
            }
        }
        self.list.draw_scroll_bar(ui, rows, self.names.len(), VISIBLE_ROWS, ROW_HEIGHT);
        if self.names.is_empty() {
            ui.text(rows.centre_x(), rows.y + 80, TextStyle::new(ASH).centred(), "Nobody else has spoken.");
        }
        let text = "You see neither the words nor the invitations of someone muted.";
        ui.paragraph(rows.inset_top(VISIBLE_ROWS as i32 * ROW_HEIGHT + 14), TextStyle::new(SILVER).centred(), text);
        button_hints::draw_bar(
            ui,
            &[(Button::A, if self.names.is_empty() { "" } else { "Change" }), (Button::B, "Back")],
        );
    }
}
