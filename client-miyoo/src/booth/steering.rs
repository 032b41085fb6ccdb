//! Candy Cannon's input buffer: turns the D-pad, read every frame, into one direction per tick.

use protocol::{Controls, Way};

use crate::button::Button;
use crate::pad::Pad;

/// How long a tap during a step is buffered, so that a turn can be entered early.
const KEPT_MS: u32 = 220;
const BUTTONS: [Button; 4] = [Button::Up, Button::Down, Button::Left, Button::Right];

#[derive(Default)]
pub(super) struct Steering {
    /// How long each direction has been held, indexed by [`Direction`]. `None` if it is not held in this frame.
    held: [Option<u32>; 4],
    /// The last direction pressed that has not yet led to a step, and its remaining buffer time in milliseconds.
    tapped: Option<(Way, u32)>,
    /// The Smack and Cleanser presses that have not been sent yet.
    presses: Controls,
}

impl Steering {
    pub fn read(&mut self, pad: &Pad) {
        self.held = BUTTONS.map(|button| pad.held(button).then(|| pad.held_for(button)));
        let pressed = Way::ALL.into_iter().zip(BUTTONS).find(|&(_, button)| pad.pressed(button));
        self.tapped = pressed.map(|(way, _)| (way, KEPT_MS)).or(self.tapped);
        for (button, control) in [(Button::A, Controls::ATTACK), (Button::B, Controls::DODGE)] {
            self.presses |= if pad.pressed(button) { control } else { Controls::NONE };
        }
    }

    /// Returns this tick's controls, with the most recently pressed direction that is open. With two directions held, a
    /// runner slides along a wall and turns at the first gap.
    pub fn take(&mut self, is_open: impl Fn(Way) -> bool) -> Controls {
        let age = |way: Way| {
            if self.tapped.is_some_and(|(tapped, _)| tapped == way) { Some(0) } else { self.held[way as usize] }
        };
        let way = Way::ALL.into_iter().filter_map(|way| Some((!is_open(way), age(way)?, way.control().0))).min();
        std::mem::take(&mut self.presses) | way.map_or(Controls::NONE, |(.., control)| Controls(control))
    }

    pub fn has_stepped(&mut self) {
        self.tapped = None;
    }

    pub fn end_frame(&mut self, elapsed_ms: u32) {
        self.held = [None; 4];
        self.tapped = self.tapped.and_then(|(way, left)| Some((way, left.checked_sub(elapsed_ms)?)));
    }
}
