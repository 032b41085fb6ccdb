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
}

/// What a keyboard calls each [`Button`], for hints.
pub type KeyNames = &'static [&'static str; Button::ALL.len()];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buttons(u16);

impl Buttons {
    pub const NONE: Self = Self(0);

    pub fn has(self, button: Button) -> bool {
        self.0 & Self::from(button).0 != 0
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

/// What the player did during one frame.
#[derive(Clone, Debug, Default)]
pub struct Thumbs {
    pub held: Buttons,
    /// Went down during the frame, even if released again before its end.
    pub tapped: Buttons,
    /// From a real keyboard. [`Thumbs::ERASE`] stands for its backspace.
    pub typed: String,
}

impl Thumbs {
    pub const ERASE: char = '\u{8}';

    pub fn set(&mut self, button: Button, down: bool) {
        self.held = self.held.with(button, down);
        if down {
            self.tapped = self.tapped.with(button, true);
        }
    }

    pub fn next_frame(&mut self) {
        self.tapped = Buttons::NONE;
        self.typed.clear();
    }
}
