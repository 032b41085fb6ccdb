//! The on-screen keyboard, for text entry with a D-pad. It also accepts input from a physical keyboard.

use super::alphabet::{Alphabet, Page, capital};
use super::colour::{ASH, CORAL, CREAM, GOLD, SILVER, WHITE};
use super::{Grid, LINE, Painter, Pen, hints, tabs};
use crate::audio::Soundtrack;
use crate::button::{Button, Thumbs};
use crate::pad::Pad;
use crate::scene::Rect;

const COLUMNS: usize = 10;
const ROWS: usize = 4;
const KEY: (i32, i32) = (54, 46);
const PAGE_TAB: (i32, i32) = (50, 36);
/// The number of hexadecimal digits in the highest code point.
const CODE_LENGTH: usize = 6;

/// The way in which text entry ended.
pub enum Typed {
    Done(String),
    Cancelled,
}

pub struct Keyboard {
    title: &'static str,
    /// The message under the text field: what to type, or what was wrong with the text.
    pub advice: String,
    /// The reason that a character was rejected. It replaces `help_text` until the player erases or finishes.
    refusal: Option<String>,
    alphabet: Alphabet,
    longest: usize,
    page: usize,
    capitals: bool,
    is_hidden: bool,
    text: String,
    /// The digits entered so far on the code point page.
    code: String,
    grid: Grid,
}

impl Keyboard {
    /// Creates a keyboard for a name, which capitalises each word by default.
    pub fn for_name(title: &'static str, advice: &str, longest: usize) -> Self {
        Self { alphabet: Alphabet::Name, capitals: true, ..Self::for_text(title, advice, longest) }
    }

    pub fn for_text(title: &'static str, advice: &str, longest: usize) -> Self {
        Self {
            title,
            advice: advice.into(),
            refusal: None,
            alphabet: Alphabet::Text,
            longest,
            page: 0,
            capitals: false,
            is_hidden: false,
            text: String::new(),
            code: String::new(),
            grid: Grid::new(COLUMNS),
        }
    }

    pub fn for_password(title: &'static str, advice: &str, longest: usize) -> Self {
        Self { alphabet: Alphabet::Password, is_hidden: true, ..Self::for_text(title, advice, longest) }
    }

    pub fn for_address(text: &str) -> Self {
        let empty = Self::for_text("The server's address", "Such as 192.168.1.20, or example.org:7420.", 80);
        Self { alphabet: Alphabet::Address, text: text.into(), ..empty }
    }

    pub fn update(&mut self, pad: &Pad, typed: &str, sound: &mut Soundtrack) -> Option<Typed> {
        if pad.pressed(Button::Menu) || pad.pressed(Button::B) && self.is_empty() {
            sound.play("menu_cancel");
            return Some(Typed::Cancelled);
        }
        if self.has_pages() {
            self.page = tabs::turn(pad, self.page, self.alphabet.pages().len(), sound);
        }
        if !self.is_on_code_page() {
            self.code.clear();
        }
        self.grid.update(pad, self.key_count(), sound);
        for letter in typed.chars() {
            sound.play(key_sound(if letter == Thumbs::ERASE { self.erase() } else { self.insert(letter) }));
        }
        if pad.pressed(Button::A) {
            sound.play(key_sound(self.press_key()));
        } else if pad.pressed(Button::X) {
            sound.play(key_sound(self.insert(' ')));
        } else if pad.repeated(Button::B) {
            sound.play(key_sound(self.erase()));
        } else if pad.pressed(Button::Y) && self.alphabet != Alphabet::Address {
            self.capitals = !self.capitals;
        } else if pad.pressed(Button::Select) && self.alphabet == Alphabet::Password {
            self.is_hidden = !self.is_hidden;
            sound.play("menu_tab");
        } else if pad.pressed(Button::Start) {
            // Clear the error and leave the code point page, since either would hide the screen's reply in `help_text`.
            self.refusal = None;
            if self.is_on_code_page() {
                self.page = 0;
            }
            return Some(Typed::Done(self.text.trim().into()));
        }
        None
    }

    pub fn draw(&self, ui: &mut Painter) {
        // With a physical keyboard there are no buttons for switching pages, and the pages are not needed.
        let tabs_height = if self.has_pages() && ui.keys.is_none() { PAGE_TAB.1 } else { 0 };
        let inside = ui.panel(Rect::centred(40 - tabs_height / 2, COLUMNS as i32 * KEY.0 + 32, 368 + tabs_height));
        ui.text(inside.middle(), inside.y + 2, Pen::of(GOLD).centred(), self.title);
        self.draw_field(ui, Rect { height: 44, ..inside.below(30) });
        let advice = Rect { height: 2 * LINE, ..inside.below(88) };
        match &self.refusal {
            Some(refusal) => ui.paragraph(advice, Pen::of(CORAL).centred(), refusal),
            None if self.is_on_code_page() => {
                let words = format_args!("Any other character: its Unicode number, then Add.\nU+{}", self.code);
                ui.paragraph(advice, Pen::of(CREAM).centred(), words)
            }
            None => ui.paragraph(advice, Pen::of(SILVER).centred(), &self.advice),
        };

        let top = inside.bottom() - ROWS as i32 * KEY.1;
        if tabs_height > 0 {
            self.draw_page_tabs(ui, Rect { y: top - tabs_height - 6, height: tabs_height, ..inside });
        }
        for (index, column, row) in self.grid.cells(self.key_count(), ROWS) {
            let key = Rect::new(inside.x + column * KEY.0, top + row * KEY.1, KEY.0, KEY.1).inset(2);
            let (art, colour) = if index == self.grid.cursor { ("ui.focus", WHITE) } else { ("ui.inset", SILVER) };
            ui.border(key, art);
            match self.key(index) {
                Some(letter) => ui.text(key.middle() + 2, key.y + 14, Pen::of(colour).centred(), letter),
                None => ui.text(key.middle() + 2, key.y + 14, Pen::of(colour).centred(), "Add"),
            };
        }
        let (space, case) = if self.alphabet == Alphabet::Address { ("", "") } else { ("Space", "Case") };
        let erase = if self.is_empty() { "Back" } else { "Erase" };
        let back = if ui.keys.is_some() { "Back" } else { "" };
        let typing = [(Button::A, "Type"), (Button::B, erase), (Button::X, space), (Button::Y, case)];
        let [a, b, x, y] = typing;
        hints::bar(ui, &[a, b, x, y, (Button::Start, "Done"), (Button::Menu, back)]);
    }

    /// Draws the text field. If the text is too long, its end is shown.
    fn draw_field(&self, ui: &mut Painter, field: Rect) {
        ui.border(field, "ui.inset");
        let (mut right, line) = (field.right() - 14, field.y + 14);
        if self.alphabet == Alphabet::Password {
            right -= hints::width(ui, (Button::Select, "Show"));
            hints::hint(ui, right, line, (Button::Select, if self.is_hidden { "Show" } else { "Hide" }), Pen::of(ASH));
        }
        let room = right - field.x - 22;
        let written = if self.is_hidden {
            let stars = self.text.chars().count().min((room / ui.width("*").max(1)) as usize);
            ui.text(field.x + 14, line, Pen::PLAIN, format_args!("{:*<stars$}", ""))
        } else {
            let mut tails = self.text.char_indices().map(|(at, _)| &self.text[at..]);
            let tail = tails.find(|tail| ui.width(tail) < room).unwrap_or_default();
            ui.text(field.x + 14, line, Pen::PLAIN, tail)
        };
        if ui.now % 800 < 500 {
            ui.fill(Rect::new(written.right() + 2, field.y + 12, 2, 20), CREAM);
        }
    }

    fn draw_page_tabs(&self, ui: &mut Painter, strip: Rect) {
        let (pages, line) = (self.alphabet.pages(), strip.y + 10);
        let tabs = Rect::centred(strip.y, pages.len() as i32 * PAGE_TAB.0, strip.height);
        hints::glyph(ui, (tabs.x - 4 - hints::glyph_width(ui, Button::L1)) & !1, line, Button::L1);
        hints::glyph(ui, (tabs.right() + 4) & !1, line, Button::R1);
        for (index, page) in pages.iter().enumerate() {
            let tab = Rect { x: (tabs.x + index as i32 * PAGE_TAB.0) & !1, width: PAGE_TAB.0, ..tabs };
            let label = ui.text(
                tab.middle() + 2,
                line,
                Pen::of(if index == self.page { GOLD } else { ASH }).centred(),
                page.label,
            );
            if index == self.page {
                ui.fill(Rect::new(tab.x + 6, label.bottom() + 2, tab.width - 12, 2), GOLD);
            }
        }
    }

    fn is_empty(&self) -> bool {
        self.text.is_empty() && self.code.is_empty()
    }

    fn has_pages(&self) -> bool {
        self.alphabet.pages().len() > 1
    }

    fn open_page(&self) -> &'static Page {
        &self.alphabet.pages()[self.page]
    }

    fn is_on_code_page(&self) -> bool {
        self.alphabet.is_code_page(self.page)
    }

    fn key_count(&self) -> usize {
        self.open_page().keys.chars().count() + usize::from(self.is_on_code_page())
    }

    /// Returns the character on key `index`, or `None` for the code point page's Add key.
    fn key(&self, index: usize) -> Option<char> {
        self.open_page().keys.chars().nth(index).map(|letter| if self.capitals { capital(letter) } else { letter })
    }

    /// Presses the key under the cursor, and returns whether it had an effect.
    fn press_key(&mut self) -> bool {
        match self.key(self.grid.cursor) {
            Some(letter) if !self.is_on_code_page() => self.insert(letter),
            Some(_) if self.code.len() == CODE_LENGTH => self.refuse("A Unicode number has up to six digits.".into()),
            Some(digit) => {
                self.code.push(digit);
                self.refusal = None;
                true
            }
            None => match u32::from_str_radix(&std::mem::take(&mut self.code), 16).ok().and_then(char::from_u32) {
                Some(letter) => self.insert(letter),
                None => self.refuse("No character has that number. That of € is 20AC.".into()),
            },
        }
    }

    /// Appends a character, and returns whether it was accepted.
    fn insert(&mut self, letter: char) -> bool {
        match self.alphabet.accept(letter) {
            Err(reason) => self.refuse(reason.into()),
            Ok(_) if self.text.chars().count() >= self.longest => {
                self.refuse(format!("There is room for only {} letters.", self.longest))
            }
            Ok(letter) => {
                self.text.push(letter);
                self.reset_case();
                true
            }
        }
    }

    /// Erases the last code point digit or character, and returns whether there was one.
    fn erase(&mut self) -> bool {
        let erased = self.code.pop().or_else(|| self.text.pop());
        self.refusal = None;
        self.reset_case();
        erased.is_some()
    }

    fn refuse(&mut self, reason: String) -> bool {
        self.refusal = Some(reason);
        false
    }

    fn reset_case(&mut self) {
        self.capitals = self.alphabet == Alphabet::Name && (self.text.is_empty() || self.text.ends_with(' '));
    }
}

fn key_sound(has_effect: bool) -> &'static str {
    if has_effect { "key" } else { "menu_deny" }
}
