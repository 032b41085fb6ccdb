//! The buttons as screens read them.

use crate::button::{Button, Buttons};
use crate::layout::Layout;

/// A held direction repeats after the first of these times, and then at the second, in milliseconds.
const REPEAT: (u32, u32) = (350, 90);

#[derive(Clone, Debug, Default)]
pub struct Pad {
    /// Screens ask about the usual buttons, and are told about these.
    pub layout: Layout,
    held: Buttons,
    pressed: Buttons,
    repeated: Buttons,
    /// Held since before the screen opened, and so not meant for it.
    stale: Buttons,
    held_for: [u32; Button::ALL.len()],
}

impl Pad {
    pub fn update(&mut self, held: Buttons, tapped: Buttons, elapsed_ms: u32) {
        self.pressed = held & !self.held | tapped;
        self.stale = self.stale & held & !self.pressed;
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
        let button = self.layout.of(button);
        self.stale = self.stale.with(button, self.held.has(button));
        (self.pressed, self.repeated) = (self.pressed.with(button, false), self.repeated.with(button, false));
    }

    pub fn held(&self, button: Button) -> bool {
        (self.held & !self.stale | self.pressed).has(self.layout.of(button))
    }

    pub fn held_for(&self, button: Button) -> u32 {
        if self.held(button) { self.held_for[self.layout.of(button) as usize] } else { 0 }
    }

    pub fn pressed(&self, button: Button) -> bool {
        self.pressed.has(self.layout.of(button))
    }

    /// Pressed, or held long enough to count again.
    pub fn repeated(&self, button: Button) -> bool {
        self.repeated.has(self.layout.of(button))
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
    use crate::button::Thumbs;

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
