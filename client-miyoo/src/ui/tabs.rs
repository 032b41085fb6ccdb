//! Pages that the shoulder buttons turn.

use super::colour::{ASH, GOLD};
use super::{Painter, Pen, hints};
use crate::audio::Soundtrack;
use crate::button::{Button, Pad};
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
        for (button, turn) in [(Button::L1, self.pages.len() - 1), (Button::R1, 1)] {
            if pad.pressed(button) {
                self.open = (self.open + turn) % self.pages.len();
                sound.play("menu_tab");
            }
        }
    }

    /// Along the top of the screen.
    pub fn draw(&self, ui: &mut Painter) {
        let line = STRIP.y + 11;
        hints::glyph(ui, STRIP.x + 4, line, Button::L1);
        hints::glyph(ui, STRIP.right() - 4 - hints::glyph_width(ui, Button::R1), line, Button::R1);
        let pitch = ((STRIP.width - 2 * SHOULDER) / self.pages.len() as i32) & !1;
        for (index, (_, label)) in self.pages.iter().enumerate() {
            let tab = Rect { x: STRIP.x + SHOULDER + index as i32 * pitch + 2, width: pitch - 4, ..STRIP };
            let (art, colour) = if index == self.open { ("ui.focus", GOLD) } else { ("ui.inset", ASH) };
            ui.border(tab, art);
            ui.text(tab.middle(), line, Pen::of(colour).centred(), label);
        }
    }
}
