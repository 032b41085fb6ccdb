//! The handheld's buttons, which every platform, script and bot presses.

use std::ops::{BitAnd, BitOr, Not};
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub const ALL: [Self; 15] = {
        use Button::*;
        [Up, Down, Left, Right, A, B, X, Y, L1, R1, L2, R2, Select, Start, Menu]
    };

    pub fn is_direction(self) -> bool {
        matches!(self, Self::Up | Self::Down | Self::Left | Self::Right)
    }
}

/// What is printed on a key of a real keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyName {
    /// Empty for a button that has no key.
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

/// What a keyboard calls each [`Button`], for hints.
pub type KeyNames = [KeyName; Button::ALL.len()];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buttons(u16);

impl Buttons {
    pub const NONE: Self = Self(0);

    pub fn has(self, button: Button) -> bool {
        self.0 & Self::from(button).0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Button> {
        Button::ALL.into_iter().filter(move |&button| self.has(button))
    }

    pub fn with(self, button: Button, down: bool) -> Self {
        let bit = Self::from(button).0;
        Self(if down { self.0 | bit } else { self.0 & !bit })
    }
}

impl From<Button> for Buttons {
    fn from(button: Button) -> Self {
        Self(1 << button as u16)
    }
}

impl BitAnd for Buttons {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Buttons {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl BitOr for Buttons {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Names joined by `+`, in any case.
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

/// One piece of input. A screen is given one at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Press(Button),
    /// The button has been held long enough to count again.
    Repeat(Button),
    /// A character from a real keyboard or a script. [`Thumbs::ERASE`] stands for backspace.
    Text(char),
}

/// What the player did during one frame.
#[derive(Clone, Debug, Default)]
pub struct Thumbs {
    /// The buttons that are down at the frame's end. Those that are new and have no event were pressed at once.
    pub held: Buttons,
    /// In the order in which they came. A press is here even if it was released within the frame.
    pub events: Vec<Event>,
}

impl Thumbs {
    pub const ERASE: char = '\u{8}';

    pub fn set(&mut self, button: Button, down: bool) {
        self.held = self.held.with(button, down);
        if down {
            self.events.push(Event::Press(button));
        }
    }

    pub fn type_text(&mut self, text: &str) {
        self.events.extend(text.chars().map(Event::Text));
    }

    pub fn next_frame(&mut self) {
        self.events.clear();
    }
}
