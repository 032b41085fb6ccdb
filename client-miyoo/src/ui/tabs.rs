//! A tab bar, switched with the shoulder buttons.

use super::colour::{ASH, GOLD};
use super::{Painter, TextStyle, button_hints, wrap_index};
use crate::audio::{AudioQueue, Sound};
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::input::state::InputState;

const TAB_BAR: Rect = Rect::centred(6, 624, 38);
const SHOULDER_HINT_WIDTH: i32 = 44;
/// With more tabs than this, the bar scrolls.
const MAX_SHOWN_TABS: usize = 8;

pub struct Tabs<T> {
    /// Each page and its label.
    pages: Vec<(T, &'static str)>,
    selected: usize,
}

impl<T: Copy> Tabs<T> {
    pub fn new(pages: &[(T, &'static str)], selected: usize) -> Self {
        Self { pages: pages.to_vec(), selected }
    }

    pub fn page(&self) -> T {
        self.pages[self.selected].0
    }

    pub fn update(&mut self, input: &InputState, sound: &mut AudioQueue) {
        self.selected = cycle(input, self.selected, self.pages.len(), sound);
    }

    pub fn draw(&self, ui: &mut Painter) {
        draw(ui, self.pages.iter().map(|&(_, label)| label), self.selected);
    }
}

/// Returns the selected tab, out of `count`, after applying this frame's L1 and R1 presses. The selection wraps.
pub fn cycle(input: &InputState, selected: usize, count: usize, sound: &mut AudioQueue) -> usize {
    let delta = i32::from(input.pressed(Button::R1)) - i32::from(input.pressed(Button::L1));
    if delta != 0 {
        sound.play(Sound::MenuTab);
    }
    wrap_index(selected, delta, count)
}

/// Draws the tab bar along the top of the screen.
pub fn draw<'a>(ui: &mut Painter, labels: impl ExactSizeIterator<Item = &'a str>, selected: usize) {
    let text_y = TAB_BAR.y + 11;
    button_hints::draw_glyph(ui, TAB_BAR.x + 4, text_y, Button::L1);
    button_hints::draw_glyph(ui, TAB_BAR.right() - 4 - button_hints::glyph_width(ui, Button::R1), text_y, Button::R1);
    let shown = labels.len().clamp(1, MAX_SHOWN_TABS);
    let first = (selected + 2).min(labels.len()).saturating_sub(shown);
    let pitch = ((TAB_BAR.width - 2 * SHOULDER_HINT_WIDTH) / shown as i32) & !1;
    for (column, (index, label)) in (0..shown as i32).zip(labels.enumerate().skip(first)) {
        let tab = Rect { x: TAB_BAR.x + SHOULDER_HINT_WIDTH + column * pitch + 2, width: pitch - 4, ..TAB_BAR };
        let (art, colour) = if index == selected { ("ui.focus", GOLD) } else { ("ui.inset", ASH) };
        ui.border(tab, art);
        ui.text(tab.centre_x(), text_y, TextStyle::new(colour).centred(), label);
    }
}
