//! Toasts: short messages that disappear after a few seconds.

use std::collections::VecDeque;

use super::colour::{CORAL, CREAM};
use super::{Painter, TextStyle, button_hints};
use crate::gfx::draw_list::{Colour, Rect, WIDTH};

const MAX_TOASTS: usize = 3;

struct Toast {
    text: String,
    colour: Colour,
    remaining_ms: u32,
}

#[derive(Default)]
pub struct Toasts(VecDeque<Toast>);

impl Toasts {
    /// Shows a message. If the same text is already showing, it becomes the newest toast and its timer restarts.
    pub fn show(&mut self, text: &str, colour: Option<Colour>) {
        self.0.retain(|toast| toast.text != text);
        if self.0.len() == MAX_TOASTS {
            self.0.pop_front();
        }
        let reading_ms = 1800 + 50 * text.chars().count() as u32;
        self.0.push_back(Toast { text: text.into(), colour: colour.unwrap_or(CREAM), remaining_ms: reading_ms });
    }

    pub fn error(&mut self, text: &str) {
        self.show(text, Some(CORAL));
    }

    pub fn update(&mut self, elapsed_ms: u32) {
        for toast in &mut self.0 {
            toast.remaining_ms = toast.remaining_ms.saturating_sub(elapsed_ms);
        }
        self.0.retain(|toast| toast.remaining_ms > 0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Draws the toasts stacked upwards, with the newest lowest. If `toasts_bottom` is given, they are left-aligned above
    /// that y. Otherwise they are centred above the hint bar.
    pub fn draw(&self, ui: &mut Painter, toasts_bottom: Option<i32>) {
        let (mut bottom, max_width) =
            toasts_bottom.map_or((button_hints::BAR.y - 6, WIDTH - 64), |prompts| (prompts - 4, 390));
        for Toast { text, colour, .. } in self.0.iter().rev() {
            let width = ui.text_width(text).min(max_width);
            let height = ui.text_height(text, width) + 10;
            let strip = Rect::centred(bottom - height, width + 24, height);
            let strip = Rect { x: if toasts_bottom.is_some() { 8 } else { strip.x }, ..strip };
            ui.border(strip, "ui.inset");
            ui.paragraph(Rect::new(strip.x + 12, strip.y + 8, width, height), TextStyle::new(*colour).centred(), text);
            bottom = strip.y - 2;
        }
    }
}
