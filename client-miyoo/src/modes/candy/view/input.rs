//! Candy Cannon's input buffer: turns the D-pad, read every frame, into one direction per tick.

use protocol::{Controls, Direction};

use crate::input::button::Button;
use crate::input::state::InputState;

/// How long a direction press is remembered, so that a turn can be entered before the current step ends.
const TAP_BUFFER_MS: u32 = 220;
const BUTTONS: [Button; 4] = [Button::Up, Button::Down, Button::Left, Button::Right];

/// A press of a direction that has not yet led to a step.
#[derive(Clone, Copy)]
struct Tap {
    direction: Direction,
    remaining_ms: u32,
}

#[derive(Default)]
pub(super) struct InputBuffer {
    /// How long each direction has been held, indexed by [`Direction`]. `None` if it is not held in this frame.
    held_ms: [Option<u32>; 4],
    last_tap: Option<Tap>,
    /// The presses of A (shove) and B (clear sticky candy) that have not been sent yet.
    presses: Controls,
}

impl InputBuffer {
    pub fn read(&mut self, input_state: &InputState) {
        self.held_ms = BUTTONS.map(|button| input_state.held(button).then(|| input_state.held_ms(button)));
        let pressed = Direction::ALL.into_iter().zip(BUTTONS).find(|&(_, button)| input_state.pressed(button));
        if let Some((direction, _)) = pressed {
            self.last_tap = Some(Tap { direction, remaining_ms: TAP_BUFFER_MS });
        }
        for (button, control) in [(Button::A, Controls::ATTACK), (Button::B, Controls::DODGE)] {
            if input_state.pressed(button) {
                self.presses |= control;
            }
        }
    }

    /// Returns this tick's controls, and clears the buffered action presses. The direction is the most recently pressed
    /// one, preferring those that are not blocked, so with two held a runner follows a wall and turns at the first gap.
    pub fn take_controls(&mut self, can_step: impl Fn(Direction) -> bool) -> Controls {
        let age = |direction: Direction| {
            if self.last_tap.is_some_and(|tap| tap.direction == direction) {
                Some(0)
            } else {
                self.held_ms[direction as usize]
            }
        };
        let wanted = Direction::ALL.into_iter().filter_map(|direction| Some((direction, age(direction)?)));
        let best = wanted.min_by_key(|&(direction, age_ms)| (!can_step(direction), age_ms));
        std::mem::take(&mut self.presses) | best.map_or(Controls::NONE, |(direction, _)| direction.control())
    }

    pub fn clear_tap(&mut self) {
        self.last_tap = None;
    }

    pub fn end_frame(&mut self, elapsed_ms: u32) {
        self.held_ms = [None; 4];
        self.last_tap =
            self.last_tap.and_then(|tap| Some(Tap { remaining_ms: tap.remaining_ms.checked_sub(elapsed_ms)?, ..tap }));
    }
}
