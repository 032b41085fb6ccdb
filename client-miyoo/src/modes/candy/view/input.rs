//! Candy Cannon's input buffer: turns the D-pad, read every frame, into one direction per tick.

use protocol::{Controls, Direction};

use crate::input::button::Button;
use crate::input::state::InputState;

/// How long a tap during a step is buffered, so that a turn can be entered early.
const TAP_BUFFER_MS: u32 = 220;
const BUTTONS: [Button; 4] = [Button::Up, Button::Down, Button::Left, Button::Right];

#[derive(Default)]
pub(super) struct InputBuffer {
    /// How long each direction has been held, indexed by [`Direction`]. `None` if it is not held in this frame.
    held_ms: [Option<u32>; 4],
    /// The last direction pressed that has not yet led to a step, and its remaining buffer time in milliseconds.
    tapped: Option<(Direction, u32)>,
    /// The Smack and Cleanser presses that have not been sent yet.
    presses: Controls,
}

impl InputBuffer {
    pub fn read(&mut self, input_state: &InputState) {
        self.held_ms = BUTTONS.map(|button| input_state.held(button).then(|| input_state.held_ms(button)));
        let pressed = Direction::ALL.into_iter().zip(BUTTONS).find(|&(_, button)| input_state.pressed(button));
        self.tapped = pressed.map(|(direction, _)| (direction, TAP_BUFFER_MS)).or(self.tapped);
        for (button, control) in [(Button::A, Controls::ATTACK), (Button::B, Controls::DODGE)] {
            self.presses |= if input_state.pressed(button) { control } else { Controls::NONE };
        }
    }

    /// Returns this tick's controls, with the most recently pressed direction that is open. With two directions held, a
    /// runner slides along a wall and turns at the first gap.
    pub fn take_controls(&mut self, is_open: impl Fn(Direction) -> bool) -> Controls {
        let age = |direction: Direction| {
            if self.tapped.is_some_and(|(tapped, _)| tapped == direction) {
                Some(0)
            } else {
                self.held_ms[direction as usize]
            }
        };
        let direction = Direction::ALL
            .into_iter()
            .filter_map(|direction| Some((!is_open(direction), age(direction)?, direction.control().0)))
            .min();
        std::mem::take(&mut self.presses) | direction.map_or(Controls::NONE, |(.., control)| Controls(control))
    }

    pub fn clear_tap(&mut self) {
        self.tapped = None;
    }

    pub fn end_frame(&mut self, elapsed_ms: u32) {
        self.held_ms = [None; 4];
        self.tapped = self.tapped.and_then(|(direction, left)| Some((direction, left.checked_sub(elapsed_ms)?)));
    }
}
