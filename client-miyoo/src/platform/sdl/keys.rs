//! Desktop keyboard input and key bindings. A key is bound by its scancode, and named by its letter in the player's
//! keyboard layout.

use sdl2::keyboard::{Keycode, Mod, Scancode};

use crate::input::button::{Button, Buttons, InputEvent, KeyName, KeyNames, RawInput};

/// The maximum length of a paste; the rest is cut off. It exceeds every text field's limit, so that a field can still
/// report a paste as too long.
const MAX_PASTE_CHARS: usize = 200;
/// Keys pressed less than this far apart count as continued typing, even after the text field has closed.
const TYPING_GAP_MS: u32 = 600;

/// Bindings for keys that type a character. They press no buttons while a text field is open. Button hints name the
/// first key listed for each button.
const LETTER_KEYS: [(Scancode, Button); 16] = [
    (Scancode::Z, Button::A),
    (Scancode::X, Button::B),
    (Scancode::C, Button::X),
    (Scancode::V, Button::Y),
    (Scancode::Q, Button::L1),
    (Scancode::E, Button::R1),
    (Scancode::M, Button::L2),
    (Scancode::T, Button::R2),
    (Scancode::W, Button::Up),
    (Scancode::S, Button::Down),
    (Scancode::A, Button::Left),
    (Scancode::D, Button::Right),
    (Scancode::Space, Button::A),
    (Scancode::J, Button::A),
    (Scancode::K, Button::B),
    (Scancode::L, Button::Y),
];

/// Bindings for keys that are the same in every layout, with their display names.
const NAMED_KEYS: [(Scancode, Button, &str); 8] = [
    (Scancode::Up, Button::Up, "Arrows"),
    (Scancode::Down, Button::Down, "Arrows"),
    (Scancode::Left, Button::Left, "Arrows"),
    (Scancode::Right, Button::Right, "Arrows"),
    (Scancode::Tab, Button::Select, "Tab"),
    (Scancode::Return, Button::Start, "Enter"),
    (Scancode::KpEnter, Button::Start, "Enter"),
    (Scancode::Escape, Button::Menu, "Esc"),
];

/// A key combination that the window handles instead of the game.
pub(super) enum Shortcut {
    Fullscreen,
    Paste,
}

#[derive(Default)]
pub(super) struct Keys {
    /// Whether a text field is open.
    pub is_typing: bool,
    /// The keys that are holding a button. Two may hold the same one.
    held: Vec<(Scancode, Button)>,
    /// The last key pressed, if its text input must be ignored because it is holding a button or is part of a shortcut.
    suppressed_key: Option<Scancode>,
    /// The time at which the last character was typed, cleared by any of `NAMED_KEYS`. The game may close a text field
    /// in mid-word, and the rest of the word must not press buttons.
    typed_at_ms: Option<u32>,
}

impl Keys {
    /// Handles a key-down event. Returns the shortcut that it triggers, if any.
    pub fn press(
        &mut self,
        scancode: Scancode,
        key: Option<Keycode>,
        modifiers: Mod,
        is_repeat: bool,
        now_ms: u32,
        input: &mut RawInput,
    ) -> Option<Shortcut> {
        // Right Alt is excluded because it is AltGr, which types characters.
        let is_desktop_shortcut = modifiers.intersects(Mod::LALTMOD | Mod::LGUIMOD | Mod::RGUIMOD);
        let shortcut = self.shortcut(scancode, key, modifiers);
        let is_holding = self.held.iter().any(|&(held, _)| held == scancode);
        self.suppressed_key = (is_holding || is_desktop_shortcut || shortcut.is_some()).then_some(scancode);
        if is_desktop_shortcut || shortcut.is_some() {
            return shortcut.filter(|_| !is_repeat);
        }
        let is_text = !NAMED_KEYS.iter().any(|&(named, ..)| named == scancode)
            && (self.is_typing || self.typed_at_ms.is_some_and(|at| now_ms.wrapping_sub(at) < TYPING_GAP_MS));
        self.typed_at_ms = is_text.then_some(now_ms);
        if self.is_typing && key == Some(Keycode::BACKSPACE) {
            input.events.push(InputEvent::Text(RawInput::BACKSPACE));
        } else if let Some(button) = key_binding(scancode).filter(|_| !is_repeat && !is_holding && !is_text) {
            self.held.push((scancode, button));
            self.suppressed_key = Some(scancode);
            input.set(button, true);
        }
        None
    }

    pub fn release(&mut self, scancode: Scancode) {
        self.held.retain(|&(held, _)| held != scancode);
        self.suppressed_key.take_if(|suppressed_key| *suppressed_key == scancode);
    }

    pub fn release_all(&mut self) {
        self.held.clear();
        self.suppressed_key = None;
    }

    /// Handles an SDL text input event, in which the layout, dead keys and key repeat are already applied.
    pub fn type_text(&self, text: &str, input: &mut RawInput) {
        if self.is_typing && self.suppressed_key.is_none() {
            input.type_text(text);
        }
    }

    pub fn held(&self) -> Buttons {
        self.held.iter().fold(Buttons::NONE, |all, &(_, button)| all.with(button, true))
    }

    /// Returns each button's key name in the current keyboard layout.
    pub fn names(&self) -> KeyNames {
        Button::ALL.map(|button| {
            let named =
                NAMED_KEYS.iter().find(|&&(_, bound, _)| bound == button).map(|&(.., name)| KeyName::Word(name));
            let letter = LETTER_KEYS.iter().find(|&&(_, bound)| bound == button && !self.is_typing);
            named.or_else(|| letter.map(|&(scancode, _)| letter_key_name(scancode))).unwrap_or(KeyName::Word(""))
        })
    }

    fn shortcut(&self, scancode: Scancode, key: Option<Keycode>, modifiers: Mod) -> Option<Shortcut> {
        let has = |modifier| modifiers.intersects(modifier);
        // As in other programs, Ctrl+V is matched by letter, or by scancode in a non-Latin layout.
        let is_v = key == Some(Keycode::V)
            || scancode == Scancode::V && !key.and_then(keycode_to_char).is_some_and(|it| it.is_ascii());
        let pastes = is_v && has(Mod::LCTRLMOD | Mod::RCTRLMOD)
            || scancode == Scancode::Insert && has(Mod::LSHIFTMOD | Mod::RSHIFTMOD);
        match scancode {
            Scancode::F11 => Some(Shortcut::Fullscreen),
            Scancode::Return if has(Mod::LALTMOD | Mod::RALTMOD) => Some(Shortcut::Fullscreen),
            _ => (pastes && self.is_typing).then_some(Shortcut::Paste),
        }
    }
}

/// Types the clipboard as one line. A backspace in it becomes NUL, so that it is rejected and erases nothing.
pub(super) fn paste(clipboard: &str, input: &mut RawInput) {
    let lines: Vec<&str> = clipboard.trim().lines().take(MAX_PASTE_CHARS).collect();
    let line: String = lines.join(" ").chars().take(MAX_PASTE_CHARS).collect();
    input.type_text(&line.replace(RawInput::BACKSPACE, "\0"));
}

fn key_binding(scancode: Scancode) -> Option<Button> {
    let named = NAMED_KEYS.iter().find(|key| key.0 == scancode).map(|key| key.1);
    named.or(LETTER_KEYS.iter().find(|key| key.0 == scancode).map(|key| key.1))
}

fn keycode_to_char(key: Keycode) -> Option<char> {
    char::from_u32(key.into_i32().try_into().ok()?)
}

/// Returns a key's letter in the current layout. If the font lacks that letter, returns the US layout's, which
/// non-Latin keyboards also have printed on the key.
fn letter_key_name(scancode: Scancode) -> KeyName {
    let letter =
        Keycode::from_scancode(scancode).and_then(keycode_to_char).and_then(|letter| letter.to_uppercase().next());
    match letter {
        Some(letter @ ('!'..='~' | '¡'..='ſ' | 'Ѐ'..='џ')) => KeyName::Letter(letter),
        _ => KeyName::Word(scancode.name()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rest_of_a_line_presses_nothing_when_the_game_closes_its_field() {
        let mut keys = Keys::default();
        let mut input = RawInput::default();
        for (scancode, now_ms, is_typing) in [
            (Scancode::H, 0, true),
            (Scancode::C, 300, false),
            (Scancode::O, 800, false),
            (Scancode::V, 1300, false),
            (Scancode::Z, 2000, false),
        ] {
            keys.is_typing = is_typing;
            keys.press(scancode, None, Mod::NOMOD, false, now_ms, &mut input);
            keys.release(scancode);
        }
        assert_eq!(input.events, [InputEvent::Press(Button::A)]);
    }
}
