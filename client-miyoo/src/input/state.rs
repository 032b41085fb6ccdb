//! The input state that screens read: one press at a time, in order, with auto-repeat.

use crate::input::bindings::Bindings;
use crate::input::button::{Button, Buttons, InputEvent, RawInput};

/// How long a button is held before it auto-repeats.
const REPEAT_DELAY_MS: u32 = 350;
const REPEAT_INTERVAL_MS: u32 = 90;

#[derive(Clone, Debug, Default)]
pub struct InputState {
    /// The active bindings. Screens query default buttons, which are translated through these.
    pub bindings: Bindings,
    held: Buttons,
    /// The buttons pressed in this frame whose events have not been delivered yet.
    pending: Buttons,
    pressed: Buttons,
    repeated: Buttons,
    /// The held buttons that have been consumed. They count as up until they are pressed again.
    consumed: Buttons,
    held_ms: [u32; Button::ALL.len()],
}

impl InputState {
    /// Records the frame's input, and returns its events for [`InputState::deliver`]. Where their order is unknown,
    /// directions and repeats come last, so that a button acts on the cursor position that was drawn.
    pub fn begin_frame<'a>(
        &mut self,
        raw_input: &'a RawInput,
        elapsed_ms: u32,
    ) -> impl Iterator<Item = InputEvent> + use<'a> {
        let mut ordered = Buttons::NONE;
        for event in &raw_input.events {
            if let InputEvent::Press(button) = *event {
                ordered = ordered.with(button, true);
            }
        }
        let unordered = raw_input.held & !self.held & !ordered;
        self.held = raw_input.held;
        self.pending = ordered | unordered;
        self.consumed &= self.held & !self.pending;

        let repeats = |ms: u32| ms.checked_sub(REPEAT_DELAY_MS).map(|over| over / REPEAT_INTERVAL_MS);
        let mut repeating = Buttons::NONE;
        for (button, held_ms) in Button::ALL.into_iter().zip(&mut self.held_ms) {
            let before = *held_ms;
            *held_ms = if (self.held & !self.pending).has(button) { before.saturating_add(elapsed_ms) } else { 0 };
            repeating = repeating.with(button, repeats(*held_ms) > repeats(before) && !self.consumed.has(button));
        }
        let actions = unordered.buttons().filter(|button| !button.is_direction());
        let directions = unordered.buttons().filter(|button| button.is_direction());
        let presses = actions.chain(directions).map(InputEvent::Press);
        raw_input.events.iter().copied().chain(presses).chain(repeating.buttons().map(InputEvent::Repeat))
    }

    /// Makes `event` the only one that screens see.
    pub fn deliver(&mut self, event: InputEvent) {
        self.pressed = if let InputEvent::Press(button) = event { button.into() } else { Buttons::NONE };
        self.repeated =
            if let InputEvent::Repeat(button) = event { Buttons::from(button) & !self.consumed } else { self.pressed };
        self.pending &= !self.pressed;
    }

    /// Clears the frame's presses, leaving only held buttons. An undelivered event is dropped.
    pub fn end_events(&mut self) {
        self.pending = Buttons::NONE;
        self.pressed = Buttons::NONE;
        self.repeated = Buttons::NONE;
    }

    /// Makes `button` count as up until it is pressed again.
    pub fn consume(&mut self, button: Button) {
        let button = self.bindings.bound_button(button);
        self.consumed = self.consumed.with(button, self.held.has(button));
        self.pressed = self.pressed.with(button, false);
        self.repeated = self.repeated.with(button, false);
    }

    pub fn held(&self, button: Button) -> bool {
        (self.held & !self.pending & !self.consumed | self.pressed).has(self.bindings.bound_button(button))
    }

    pub fn held_ms(&self, button: Button) -> u32 {
        if self.held(button) { self.held_ms[self.bindings.bound_button(button) as usize] } else { 0 }
    }

    pub fn pressed(&self, button: Button) -> bool {
        self.pressed.has(self.bindings.bound_button(button))
    }

    /// Whether `button` was pressed or has auto-repeated.
    pub fn repeated(&self, button: Button) -> bool {
        self.repeated.has(self.bindings.bound_button(button))
    }

    /// Returns the D-pad's step for menu navigation, as columns and rows, each from -1 to 1.
    pub fn menu_step(&self) -> (i32, i32) {
        let axis = |less, more| i32::from(self.repeated(more)) - i32::from(self.repeated(less));
        (axis(Button::Left, Button::Right), axis(Button::Up, Button::Down))
    }

    /// Whether A or Start (Enter on a keyboard) was pressed.
    pub fn confirms(&self) -> bool {
        self.pressed(Button::A) || self.pressed(Button::Start)
    }

    /// Whether B or Menu (Escape on a keyboard) was pressed.
    pub fn cancels(&self) -> bool {
        self.pressed(Button::B) || self.pressed(Button::Menu)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_press_and_release_within_one_frame_counts() {
        let mut raw_input = RawInput::default();
        let mut state = InputState::default();
        raw_input.set(Button::A, true);
        raw_input.set(Button::A, false);
        for event in state.begin_frame(&raw_input, 16) {
            state.deliver(event);
        }
        assert!(state.pressed(Button::A) && state.held(Button::A));
        state.end_events();
        assert!(!state.held(Button::A));
    }

    #[test]
    fn a_button_is_not_held_before_its_press_is_delivered() {
        let mut raw_input = RawInput::default();
        let mut state = InputState::default();
        raw_input.set(Button::Down, true);
        raw_input.set(Button::A, true);
        let holds_a = state.begin_frame(&raw_input, 16).map(|event| {
            state.deliver(event);
            state.held(Button::A)
        });
        assert_eq!(holds_a.collect::<Vec<_>>(), [false, true]);
    }

    #[test]
    fn a_held_direction_repeats_unless_it_was_meant_for_the_last_screen() {
        let raw_input = RawInput { held: Button::Down.into(), ..RawInput::default() };
        for (consumed, expected) in [(false, 9), (true, 1)] {
            let mut state = InputState::default();
            let mut rows = 0;
            for _ in 0..100 {
                for event in state.begin_frame(&raw_input, 10) {
                    state.deliver(event);
                    rows += state.menu_step().1;
                }
                if consumed {
                    state.consume(Button::Down);
                }
                state.end_events();
            }
            assert_eq!(rows, expected);
        }
    }
}
