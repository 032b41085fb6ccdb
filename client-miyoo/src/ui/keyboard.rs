//! Typing with a D-pad. A real keyboard types into it too.

use super::colour::{CREAM, GOLD, SILVER, WHITE};
use super::{Grid, LINE, Painter, Pen, hints};
use crate::audio::Soundtrack;
use crate::button::{Button, Thumbs};
use crate::pad::Pad;
use crate::scene::Rect;

const COLUMNS: usize = 10;
const ROWS: usize = 4;
const KEY: (i32, i32) = (54, 46);

/// How typing ended.
pub enum Typed {
    Done(String),
    Cancelled,
}

pub struct Keyboard {
    title: &'static str,
    /// Under the text: what to type, or what was wrong with it.
    pub advice: String,
    keys: &'static str,
    longest: usize,
    /// `None` where case does not matter.
    capitals: Option<bool>,
    /// Whether each word starts with a capital unless the player says otherwise.
    is_a_name: bool,
    text: String,
    grid: Grid,
}

impl Keyboard {
    pub fn for_name(title: &'static str, advice: &str, longest: usize) -> Self {
        let keys = "abcdefghijklmnopqrstuvwxyz-'._1234567890";
        Self { keys, capitals: Some(true), is_a_name: true, ..Self::for_text(title, advice, longest) }
    }

    pub fn for_text(title: &'static str, advice: &str, longest: usize) -> Self {
        Self {
            title,
            advice: advice.into(),
            keys: "abcdefghijklmnopqrstuvwxyz.,!?1234567890",
            longest,
            capitals: Some(false),
            is_a_name: false,
            text: String::new(),
            grid: Grid::new(COLUMNS),
        }
    }

    pub fn for_address(text: &str) -> Self {
        Self {
            title: "The server's address",
            advice: "Such as 192.168.1.20, or example.org:7420.".into(),
            keys: "1234567890.:-_abcdefghijklmnopqrstuvwxyz",
            longest: 80,
            capitals: None,
            is_a_name: false,
            text: text.into(),
            grid: Grid::new(COLUMNS),
        }
    }

    pub fn update(&mut self, pad: &Pad, typed: &str, sound: &mut Soundtrack) -> Option<Typed> {
        self.grid.update(pad, self.keys.len(), sound);
        let pressed = [(Button::A, self.key(self.grid.cursor)), (Button::X, ' ')];
        let pressed = pressed.into_iter().filter(|&(button, _)| pad.pressed(button)).map(|(_, letter)| letter);
        if pad.pressed(Button::Menu) || pad.pressed(Button::B) && self.text.is_empty() {
            sound.play("menu_cancel");
            return Some(Typed::Cancelled);
        }
        for letter in typed.chars().chain(pressed).chain(pad.repeated(Button::B).then_some(Thumbs::ERASE)) {
            sound.play(if self.take(letter) { "key" } else { "menu_deny" });
        }
        if pad.pressed(Button::Y) {
            self.capitals = self.capitals.map(|capitals| !capitals);
        }
        pad.pressed(Button::Start).then(|| Typed::Done(self.text.trim().into()))
    }

    pub fn draw(&self, ui: &mut Painter) {
        let inside = ui.panel(Rect::centred(40, COLUMNS as i32 * KEY.0 + 32, 368));
        ui.text(inside.middle(), inside.y + 2, Pen::of(GOLD).centred(), self.title);
        let field = Rect { height: 44, ..inside.below(30) };
        ui.border(field, "ui.inset");
        let mut tails = self.text.char_indices().map(|(at, _)| &self.text[at..]);
        let tail = tails.find(|tail| ui.width(tail) < field.width - 36).unwrap_or_default();
        let end = ui.text(field.x + 14, field.y + 14, Pen::PLAIN, tail).right();
        if ui.now % 800 < 500 {
            ui.fill(Rect::new(end + 2, field.y + 12, 2, 20), CREAM);
        }
        ui.paragraph(Rect { height: 2 * LINE, ..inside.below(88) }, Pen::of(SILVER).centred(), &self.advice);

        let top = inside.bottom() - ROWS as i32 * KEY.1;
        for (index, column, row) in self.grid.cells(self.keys.len(), ROWS) {
            let key = Rect::new(inside.x + column * KEY.0, top + row * KEY.1, KEY.0, KEY.1).inset(2);
            let (art, colour) = if index == self.grid.cursor { ("ui.focus", WHITE) } else { ("ui.inset", SILVER) };
            ui.border(key, art);
            ui.text(key.middle() + 2, key.y + 14, Pen::of(colour).centred(), self.key(index));
        }
        let (space, case) = if self.capitals.is_some() { ("Space", "Case") } else { ("", "") };
        let erase = if self.text.is_empty() { "Back" } else { "Erase" };
        let back = if ui.keys.is_some() { "Back" } else { "" };
        let typing = [(Button::A, "Type"), (Button::B, erase), (Button::X, space), (Button::Y, case)];
        let [a, b, x, y] = typing;
        hints::bar(ui, &[a, b, x, y, (Button::Start, "Done"), (Button::Menu, back)]);
    }

    fn key(&self, index: usize) -> char {
        let letter = char::from(self.keys.as_bytes()[index]);
        if self.capitals == Some(true) { letter.to_ascii_uppercase() } else { letter }
    }

    /// Returns whether the letter changed the text.
    fn take(&mut self, letter: char) -> bool {
        let fits = self.text.chars().count() < self.longest && !letter.is_control();
        let changed = match letter {
            Thumbs::ERASE => self.text.pop().is_some(),
            ' ' if self.capitals.is_none() => false,
            _ => fits.then(|| self.text.push(letter)).is_some(),
        };
        self.capitals = self.capitals.map(|_| self.is_a_name && (self.text.is_empty() || self.text.ends_with(' ')));
        changed
    }
}
