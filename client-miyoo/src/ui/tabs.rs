//! A tab bar, switched with the shoulder buttons.

use super::colour::{ASH, GOLD};
use super::{Painter, Pen, hints};
use crate::audio::Soundtrack;
use crate::button::Button;
use crate::pad::Pad;
use crate::scene::Rect;

const STRIP: Rect = Rect::centred(6, 624, 38);
const SHOULDER: i32 = 44;

pub struct Tabs<T: 'static> {
    pages: &'static [(T, &'static str)],
    open: usize,
}

impl<T: Copy> Tabs<T> {
    pub const fn new(pages: &'static [(T, &'static str)], open: usize) -> Self {
        Self { pages, open }
    }

    pub fn page(&self) -> T {
        self.pages[self.open].0
    }

    pub fn update(&mut self, pad: &Pad, sound: &mut Soundtrack) {
        self.open = turn(pad, self.open, self.pages.len(), sound);
    }

    pub fn draw(&self, ui: &mut Painter) {
        draw(ui, self.pages.iter().map(|&(_, label)| label), self.open);
    }
}

/// Returns the selected tab, out of `count`, after applying this frame's L1 and R1 presses. The selection wraps.
pub fn turn(pad: &Pad, open: usize, count: usize, sound: &mut Soundtrack) -> usize {
    let by = i32::from(pad.pressed(Button::R1)) - i32::from(pad.pressed(Button::L1));
    if by != 0 {
        sound.play("menu_tab");
    }
    (open as i32 + by).rem_euclid(count.max(1) as i32) as usize
}

/// Draws the tab bar along the top of the screen.
pub fn draw<'a>(ui: &mut Painter, labels: impl ExactSizeIterator<Item = &'a str>, open: usize) {
    let line = STRIP.y + 11;
    hints::glyph(ui, STRIP.x + 4, line, Button::L1);
    hints::glyph(ui, STRIP.right() - 4 - hints::glyph_width(ui, Button::R1), line, Button::R1);
    let pitch = ((STRIP.width - 2 * SHOULDER) / labels.len().max(1) as i32) & !1;
    for (index, label) in labels.enumerate() {
        let tab = Rect { x: STRIP.x + SHOULDER + index as i32 * pitch + 2, width: pitch - 4, ..STRIP };
        let (art, colour) = if index == open { ("ui.focus", GOLD) } else { ("ui.inset", ASH) };
        ui.border(tab, art);
        ui.text(tab.middle(), line, Pen::of(colour).centred(), label);
    }
}
