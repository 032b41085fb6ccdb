//! The on-screen keyboard, for text entry with a D-pad. It also accepts input from a physical keyboard.

use super::alphabet::{Alphabet, Page, to_upper};
use super::colour::{ASH, CORAL, CREAM, GOLD, SILVER, WHITE};
use super::{Grid, LINE_HEIGHT, Painter, TextStyle, button_hints, tabs};
use crate::audio::{AudioQueue, Sound};
use crate::gfx::draw_list::Rect;
use crate::input::button::{Button, RawInput};
use crate::input::state::InputState;

const COLUMNS: usize = 10;
const ROWS: usize = 4;
const KEY_SIZE: (i32, i32) = (54, 46);
const PAGE_TAB_SIZE: (i32, i32) = (50, 36);
/// The number of hexadecimal digits in the highest code point.
const MAX_CODE_DIGITS: usize = 6;

pub enum KeyboardResult {
    Done(String),
    Cancelled,
}

pub struct Keyboard {
    title: &'static str,
    /// The message under the text field: what to type, or what was wrong with the text.
    pub help_text: String,
    /// Why the last key press was rejected. It replaces `help_text` until the player erases, presses Done, or types a
    /// digit of a code point.
    error: Option<String>,
    alphabet: Alphabet,
    max_chars: usize,
    page: usize,
    is_upper_case: bool,
    is_masked: bool,
    text: String,
    /// The hexadecimal digits typed so far on the page that enters a character by its Unicode code point.
    hex_digits: String,
    grid: Grid,
}

impl Keyboard {
    /// Creates a keyboard for a name, which capitalises each word by default.
    pub fn for_name(title: &'static str, help_text: &str, max_chars: usize) -> Self {
        Self { alphabet: Alphabet::Name, is_upper_case: true, ..Self::for_text(title, help_text, max_chars) }
    }

    pub fn for_text(title: &'static str, help_text: &str, max_chars: usize) -> Self {
        Self {
            title,
            help_text: help_text.into(),
            error: None,
            alphabet: Alphabet::Text,
            max_chars,
            page: 0,
            is_upper_case: false,
            is_masked: false,
            text: String::new(),
            hex_digits: String::new(),
            grid: Grid::new(COLUMNS),
        }
    }

    pub fn for_password(title: &'static str, help_text: &str, max_chars: usize) -> Self {
        Self { alphabet: Alphabet::Password, is_masked: true, ..Self::for_text(title, help_text, max_chars) }
    }

    pub fn for_address(text: &str) -> Self {
        let empty = Self::for_text("The server's address", "Such as 192.168.1.20, or example.org:7420.", 80);
        Self { alphabet: Alphabet::Address, text: text.into(), ..empty }
    }

    pub fn update(&mut self, input: &InputState, typed: &str, sound: &mut AudioQueue) -> Option<KeyboardResult> {
        if input.pressed(Button::Menu) || input.pressed(Button::B) && self.is_empty() {
            sound.play(Sound::MenuCancel);
            return Some(KeyboardResult::Cancelled);
        }
        if self.has_pages() {
            self.page = tabs::cycle(input, self.page, self.alphabet.pages().len(), sound);
        }
        if !self.is_on_code_point_page() {
            self.hex_digits.clear();
        }
        self.grid.update(input, self.key_count(), sound);
        for ch in typed.chars() {
            sound.play(key_sound(if ch == RawInput::BACKSPACE { self.erase() } else { self.insert(ch) }));
        }
        if input.pressed(Button::A) {
            sound.play(key_sound(self.press_key()));
        } else if input.pressed(Button::X) {
            sound.play(key_sound(self.insert(' ')));
        } else if input.repeated(Button::B) {
            sound.play(key_sound(self.erase()));
        } else if input.pressed(Button::Y) && self.alphabet != Alphabet::Address {
            self.is_upper_case = !self.is_upper_case;
        } else if input.pressed(Button::Select) && self.alphabet == Alphabet::Password {
            self.is_masked = !self.is_masked;
            sound.play(Sound::MenuTab);
        } else if input.pressed(Button::Start) {
            // If the calling screen refuses the text, it gives its reason in `help_text`. An error or the code point
            // page would be drawn in place of that, so clear the one and leave the other.
            self.error = None;
            if self.is_on_code_point_page() {
                self.page = 0;
            }
            return Some(KeyboardResult::Done(self.text.trim().into()));
        }
        None
    }

    pub fn draw(&self, ui: &mut Painter) {
        // With a physical keyboard there are no buttons for switching pages, and the pages are not needed.
        let tabs_height = if self.has_pages() && ui.key_names.is_none() { PAGE_TAB_SIZE.1 } else { 0 };
        let inside = ui.panel(Rect::centred(40 - tabs_height / 2, COLUMNS as i32 * KEY_SIZE.0 + 32, 368 + tabs_height));
        ui.text(inside.centre_x(), inside.y + 2, TextStyle::new(GOLD).centred(), self.title);
        self.draw_field(ui, Rect { height: 44, ..inside.inset_top(30) });
        let help_text = Rect { height: 2 * LINE_HEIGHT, ..inside.inset_top(88) };
        match &self.error {
            Some(error) => ui.paragraph(help_text, TextStyle::new(CORAL).centred(), error),
            None if self.is_on_code_point_page() => {
                let message = format_args!("Any other character: its Unicode number, then Add.\nU+{}", self.hex_digits);
                ui.paragraph(help_text, TextStyle::new(CREAM).centred(), message)
            }
            None => ui.paragraph(help_text, TextStyle::new(SILVER).centred(), &self.help_text),
        };

        let top = inside.bottom() - ROWS as i32 * KEY_SIZE.1;
        if tabs_height > 0 {
            self.draw_page_tabs(ui, Rect { y: top - tabs_height - 6, height: tabs_height, ..inside });
        }
        for (index, column, row) in self.grid.visible_cells(self.key_count(), ROWS) {
            let key =
                Rect::new(inside.x + column * KEY_SIZE.0, top + row * KEY_SIZE.1, KEY_SIZE.0, KEY_SIZE.1).inset(2);
            let (art, colour) = if index == self.grid.cursor { ("ui.focus", WHITE) } else { ("ui.inset", SILVER) };
            ui.border(key, art);
            match self.key(index) {
                Some(ch) => ui.text(key.centre_x() + 2, key.y + 14, TextStyle::new(colour).centred(), ch),
                None => ui.text(key.centre_x() + 2, key.y + 14, TextStyle::new(colour).centred(), "Add"),
            };
        }
        let (space, case) = if self.alphabet == Alphabet::Address { ("", "") } else { ("Space", "Case") };
        let erase = if self.is_empty() { "Back" } else { "Erase" };
        let back = if ui.key_names.is_some() { "Back" } else { "" };
        let typing = [(Button::A, "Type"), (Button::B, erase), (Button::X, space), (Button::Y, case)];
        let [a, b, x, y] = typing;
        button_hints::draw_bar(ui, &[a, b, x, y, (Button::Start, "Done"), (Button::Menu, back)]);
    }

    /// Draws the text field. If the text is too long, its end is shown.
    fn draw_field(&self, ui: &mut Painter, field: Rect) {
        ui.border(field, "ui.inset");
        let mut right = field.right() - 14;
        let text_y = field.y + 14;
        if self.alphabet == Alphabet::Password {
            right -= button_hints::width(ui, (Button::Select, "Show"));
            button_hints::draw_hint(
                ui,
                right,
                text_y,
                (Button::Select, if self.is_masked { "Show" } else { "Hide" }),
                TextStyle::new(ASH),
            );
        }
        let max_width = right - field.x - 22;
        let written = if self.is_masked {
            let stars = self.text.chars().count().min((max_width / ui.text_width("*").max(1)) as usize);
            ui.text(field.x + 14, text_y, TextStyle::PLAIN, format_args!("{:*<stars$}", ""))
        } else {
            let mut tails = self.text.char_indices().map(|(at, _)| &self.text[at..]);
            let tail = tails.find(|tail| ui.text_width(tail) < max_width).unwrap_or_default();
            ui.text(field.x + 14, text_y, TextStyle::PLAIN, tail)
        };
        if ui.now_ms % 800 < 500 {
            ui.fill(Rect::new(written.right() + 2, field.y + 12, 2, 20), CREAM);
        }
    }

    fn draw_page_tabs(&self, ui: &mut Painter, strip: Rect) {
        let pages = self.alphabet.pages();
        let text_y = strip.y + 10;
        let tabs = Rect::centred(strip.y, pages.len() as i32 * PAGE_TAB_SIZE.0, strip.height);
        button_hints::draw_glyph(ui, (tabs.x - 4 - button_hints::glyph_width(ui, Button::L1)) & !1, text_y, Button::L1);
        button_hints::draw_glyph(ui, (tabs.right() + 4) & !1, text_y, Button::R1);
        for (index, page) in pages.iter().enumerate() {
            let tab = Rect { x: (tabs.x + index as i32 * PAGE_TAB_SIZE.0) & !1, width: PAGE_TAB_SIZE.0, ..tabs };
            let label = ui.text(
                tab.centre_x() + 2,
                text_y,
                TextStyle::new(if index == self.page { GOLD } else { ASH }).centred(),
                page.label,
            );
            if index == self.page {
                ui.fill(Rect::new(tab.x + 6, label.bottom() + 2, tab.width - 12, 2), GOLD);
            }
        }
    }

    fn is_empty(&self) -> bool {
        self.text.is_empty() && self.hex_digits.is_empty()
    }

    fn has_pages(&self) -> bool {
        self.alphabet.pages().len() > 1
    }

    fn current_page(&self) -> &'static Page {
        &self.alphabet.pages()[self.page]
    }

    fn is_on_code_point_page(&self) -> bool {
        self.alphabet.is_code_point_page(self.page)
    }

    fn key_count(&self) -> usize {
        self.current_page().keys.chars().count() + usize::from(self.is_on_code_point_page())
    }

    /// Returns the character on key `index`, or `None` for the code point page's Add key.
    fn key(&self, index: usize) -> Option<char> {
        self.current_page().keys.chars().nth(index).map(|ch| if self.is_upper_case { to_upper(ch) } else { ch })
    }

    /// Presses the key under the cursor, and returns whether it had an effect.
    fn press_key(&mut self) -> bool {
        match self.key(self.grid.cursor) {
            Some(ch) if !self.is_on_code_point_page() => self.insert(ch),
            Some(_) if self.hex_digits.len() == MAX_CODE_DIGITS => {
                self.reject("A Unicode number has up to six digits.".into())
            }
            Some(digit) => {
                self.hex_digits.push(digit);
                self.error = None;
                true
            }
            None => {
                match u32::from_str_radix(&std::mem::take(&mut self.hex_digits), 16).ok().and_then(char::from_u32) {
                    Some(ch) => self.insert(ch),
                    None => self.reject("No character has that number. That of € is 20AC.".into()),
                }
            }
        }
    }

    /// Appends a character, and returns whether it was accepted.
    fn insert(&mut self, ch: char) -> bool {
        match self.alphabet.accept(ch) {
            Err(reason) => self.reject(reason.into()),
            Ok(_) if self.text.chars().count() >= self.max_chars => {
                self.reject(format!("There is room for only {} letters.", self.max_chars))
            }
            Ok(ch) => {
                self.text.push(ch);
                self.reset_case();
                true
            }
        }
    }

    /// Erases the last code point digit or character, and returns whether there was one.
    fn erase(&mut self) -> bool {
        let erased = self.hex_digits.pop().or_else(|| self.text.pop());
        self.error = None;
        self.reset_case();
        erased.is_some()
    }

    fn reject(&mut self, reason: String) -> bool {
        self.error = Some(reason);
        false
    }

    fn reset_case(&mut self) {
        self.is_upper_case = self.alphabet == Alphabet::Name && (self.text.is_empty() || self.text.ends_with(' '));
    }
}

fn key_sound(has_effect: bool) -> Sound {
    if has_effect { Sound::Key } else { Sound::MenuDeny }
}
