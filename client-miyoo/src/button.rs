//! The handheld's buttons, which every platform, script and bot presses.

use std::ops::BitOr;
use std::str::FromStr;

/// A held direction repeats after the first of these times, and then at the second, in milliseconds.
const REPEAT: (u32, u32) = (350, 90);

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

/// The buttons as screens read them.
#[derive(Clone, Debug, Default)]
pub struct Pad {
    held: Buttons,
    pressed: Buttons,
    repeated: Buttons,
    /// Held since before the screen opened, and so not meant for it.
    stale: Buttons,
    held_for: [u32; Button::ALL.len()],
}

impl Pad {
    pub fn update(&mut self, held: Buttons, tapped: Buttons, elapsed_ms: u32) {
        self.pressed = Buttons(held.0 & !self.held.0) | tapped;
        self.stale.0 &= held.0 & !self.pressed.0;
        (self.held, self.repeated) = (held, self.pressed);
        let repeats = |ms: u32| ms.checked_sub(REPEAT.0).map(|over| over / REPEAT.1);
        for (button, held_for) in Button::ALL.into_iter().zip(&mut self.held_for) {
            let before = *held_for;
            *held_for =
                if held.has(button) && !self.pressed.has(button) { before.saturating_add(elapsed_ms) } else { 0 };
            if repeats(*held_for) > repeats(before) && !self.stale.has(button) {
                self.repeated = self.repeated.with(button, true);
            }
        }
    }

    /// Makes `button` count as up until it is pressed again.
    pub fn forget(&mut self, button: Button) {
        self.stale = self.stale.with(button, self.held.has(button));
        (self.pressed, self.repeated) = (self.pressed.with(button, false), self.repeated.with(button, false));
    }

    pub fn held(&self, button: Button) -> bool {
        self.held.has(button) && !self.stale.has(button) || self.pressed(button)
    }

    pub fn held_for(&self, button: Button) -> u32 {
        if self.held(button) { self.held_for[button as usize] } else { 0 }
    }

    pub fn pressed(&self, button: Button) -> bool {
        self.pressed.has(button)
    }

    /// Pressed, or held long enough to count again.
    pub fn repeated(&self, button: Button) -> bool {
        self.repeated.has(button)
    }

    /// One step of the D-pad, as columns and rows.
    pub fn nudge(&self) -> (i32, i32) {
        let axis = |less, more| i32::from(self.repeated(more)) - i32::from(self.repeated(less));
        (axis(Button::Left, Button::Right), axis(Button::Up, Button::Down))
    }

    /// A, or Start, which is a keyboard's Enter.
    pub fn confirms(&self) -> bool {
        self.pressed(Button::A) || self.pressed(Button::Start)
    }

    /// B, or Menu, which is a keyboard's Escape.
    pub fn cancels(&self) -> bool {
        self.pressed(Button::B) || self.pressed(Button::Menu)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_press_and_release_within_one_frame_counts() {
        let (mut thumbs, mut pad) = (Thumbs::default(), Pad::default());
        thumbs.set(Button::A, true);
        thumbs.set(Button::A, false);
        pad.update(thumbs.held, thumbs.tapped, 16);
        assert!(pad.pressed(Button::A) && pad.held(Button::A));
        thumbs.next_frame();
        pad.update(thumbs.held, thumbs.tapped, 16);
        assert!(!pad.held(Button::A));
    }

    #[test]
    fn a_held_direction_repeats_unless_it_was_meant_for_the_last_screen() {
        for (forgotten, expected) in [(false, 9), (true, 1)] {
            let mut pad = Pad::default();
            let frame = |_| {
                pad.update(Button::Down.into(), Buttons::NONE, 10);
                let rows = pad.nudge().1;
                if forgotten {
                    pad.forget(Button::Down);
                }
                rows
            };
            assert_eq!((0..100).map(frame).sum::<i32>(), expected);
        }
    }
}
