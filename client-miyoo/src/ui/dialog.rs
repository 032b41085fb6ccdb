//! A modal dialog with two answers, "no" and "yes", each with its own label.

use std::cell::Cell;

use super::colour::GOLD;
use super::{LINE_HEIGHT, List, PADDING, Painter, ROW_HEIGHT, TextStyle, button_hints};
use crate::audio::{AudioQueue, Sound};
use crate::gfx::draw_list::{Rect, WIDTH};
use crate::input::button::Button;
use crate::input::state::InputState;

const PANEL_WIDTH: i32 = WIDTH - 140;

/// A confirmation dialog. The cursor starts on "no".
pub struct Dialog {
    title: &'static str,
    text: String,
    /// The labels for "no" and "yes", in that order.
    answers: [&'static str; 2],
    list: List,
    /// Whether the dialog has been drawn. Input is ignored until then, so that an earlier press cannot answer it.
    is_drawn: Cell<bool>,
}

impl Dialog {
    pub fn new(title: &'static str, text: impl Into<String>, no: &'static str, yes: &'static str) -> Self {
        Self { title, text: text.into(), answers: [no, yes], list: List::default(), is_drawn: Cell::new(false) }
    }

    /// Puts the cursor on "yes", for a question whose "yes" loses nothing.
    pub fn starting_on_yes(self) -> Self {
        Self { list: List::at(1), ..self }
    }

    /// Handles input, and returns the answer once the player gives one. Cancelling counts as "no".
    pub fn update(&mut self, input: &InputState, sound: &mut AudioQueue) -> Option<bool> {
        if !self.is_drawn.get() {
            return None;
        }
        self.list.update(input, self.answers.len(), sound);
        let answer = (input.confirms() || input.cancels()).then(|| input.confirms() && self.list.cursor == 1)?;
        sound.play(if answer { Sound::MenuConfirm } else { Sound::MenuCancel });
        Some(answer)
    }

    pub fn draw(&self, ui: &mut Painter) {
        self.is_drawn.set(true);
        let text_height = ui.text_height(&self.text, PANEL_WIDTH - 2 * PADDING);
        let height = 2 * PADDING + LINE_HEIGHT + 20 + text_height + 2 * ROW_HEIGHT;
        let inside = ui.panel(Rect::centred(((button_hints::BAR.y - height) / 2) & !1, PANEL_WIDTH, height));
        ui.text(inside.centre_x(), inside.y + 2, TextStyle::new(GOLD).centred(), self.title);
        let below = ui.paragraph(inside.inset_top(LINE_HEIGHT + 10), TextStyle::PLAIN.centred(), &self.text);
        for (index, answer) in self.answers.iter().enumerate() {
            self.list.draw_text_row(ui, Rect { y: below + 10, ..inside }, index, answer);
        }
        button_hints::draw_bar(ui, &[(Button::A, "Choose"), (Button::B, "Back")]);
    }
}
