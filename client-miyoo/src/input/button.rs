//! The handheld's buttons, and the raw input that platforms, scripts and bots produce.

use std::str::FromStr;

use bitflags::bitflags;
use strum::{EnumCount, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, VariantArray)]
pub enum Button {
    Up,
    Down,
    Left,
    Right,
    A,
    B,
    X,
    Y,
    L1,
    R1,
    L2,
    R2,
    Select,
    Start,
    Menu,
}

impl Button {
    pub const ALL: [Self; Self::COUNT] = *Self::VARIANTS.first_chunk().unwrap();

    pub fn is_direction(self) -> bool {
        matches!(self, Self::Up | Self::Down | Self::Left | Self::Right)
    }
}

/// The label of a key on a physical keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyName {
    /// A key's name. It is empty for a button that has no key.
    Word(&'static str),
    Letter(char),
}

impl KeyName {
    pub fn as_str(self, buffer: &mut [u8; 4]) -> &str {
        match self {
            Self::Word(word) => word,
            Self::Letter(letter) => letter.encode_utf8(buffer),
        }
    }
}

/// The keyboard key of each [`Button`], for button hints.
pub type KeyNames = [KeyName; Button::ALL.len()];

bitflags! {
    /// A set of buttons. Each [`Button`] is the bit with its index.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Buttons: u16 {
        const NONE = 0;
        const _ = !0;
    }
}

impl Buttons {
    pub fn has(self, button: Button) -> bool {
        self.contains(button.into())
    }

    /// Iterates over the set, in the order of `Button::ALL`.
    pub fn buttons(self) -> impl Iterator<Item = Button> {
        Button::ALL.into_iter().filter(move |&button| self.has(button))
    }

    pub fn with(mut self, button: Button, down: bool) -> Self {
        self.set(button.into(), down);
        self
    }
}

impl From<Button> for Buttons {
    fn from(button: Button) -> Self {
        Self::from_bits_retain(1 << button as u16)
    }
}

/// Parses button names joined by `+`, ignoring case.
impl FromStr for Buttons {
    type Err = String;
    fn from_str(names: &str) -> Result<Self, String> {
        names.split('+').try_fold(Self::NONE, |all, name| {
            let button = Button::ALL.into_iter().find(|button| format!("{button:?}").eq_ignore_ascii_case(name));
            button
                .map(|button| all | button.into())
                .ok_or_else(|| format!("\"{name}\" is not one of {:?}", Button::ALL))
        })
    }
}

/// One input event. A screen receives them one at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputEvent {
    Press(Button),
    /// Auto-repeat of a held button.
    Repeat(Button),
    /// A character from a physical keyboard or a script. [`RawInput::BACKSPACE`] deletes one.
    Text(char),
}

/// The player's input during one frame.
#[derive(Clone, Debug, Default)]
pub struct RawInput {
    /// The buttons that are down at the end of the frame. A button that is newly down here counts as pressed, even if
    /// it has no press in `events`.
    pub held: Buttons,
    /// The frame's events, in order. A press is included even if it was released within the frame.
    pub events: Vec<InputEvent>,
}

impl RawInput {
    pub const BACKSPACE: char = '\u{8}';

    pub fn set(&mut self, button: Button, down: bool) {
        self.held = self.held.with(button, down);
        if down {
            self.events.push(InputEvent::Press(button));
        }
    }

    pub fn type_text(&mut self, text: &str) {
        self.events.extend(text.chars().map(InputEvent::Text));
    }

    pub fn clear_events(&mut self) {
        self.events.clear();
    }
}
