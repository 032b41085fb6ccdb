//! The input state that screens read: one press at a time, in order, with auto-repeat.

use crate::button::{Button, Buttons, Event, Thumbs};
use crate::layout::Layout;

/// The auto-repeat of a held button: its initial delay, and its interval.
const REPEAT: (u32, u32) = (350, 90);

#[derive(Clone, Debug, Default)]
pub struct Pad {
    /// The active bindings. Screens query default buttons, which are translated through these.
    pub layout: Layout,
    held: Buttons,
    /// The buttons pressed in this frame whose events have not been delivered yet.
    pending: Buttons,
    pressed: Buttons,
    repeated: Buttons,
    /// The buttons held since before the screen opened, which it ignores.
    stale: Buttons,
    held_for: [u32; Button::ALL.len()],
}

impl Pad {
    /// Returns the frame's events, for [`InputState::deliver`]. Where their order is unknown, directions and repeats
    /// come last, so that a button acts on the cursor position that was drawn.
    pub fn begin_frame<'a>(&mut self, thumbs: &'a Thumbs, elapsed_ms: u32) -> impl Iterator<Item = Event> + use<'a> {
        let mut ordered = Buttons::NONE;
        for event in &thumbs.events {
            if let Event::Press(button) = *event {
                ordered = ordered.with(button, true);
            }
        }
        let at_once = thumbs.held & !self.held & !ordered;
        self.held = thumbs.held;
        self.pending = ordered | at_once;
        self.stale = self.stale & self.held & !self.pending;

        let repeats = |ms: u32| ms.checked_sub(REPEAT.0).map(|over| over / REPEAT.1);
        let mut repeating = Buttons::NONE;
        for (button, held_for) in Button::ALL.into_iter().zip(&mut self.held_for) {
            let before = *held_for;
            *held_for = if (self.held & !self.pending).has(button) { before.saturating_add(elapsed_ms) } else { 0 };
            repeating = repeating.with(button, repeats(*held_for) > repeats(before) && !self.stale.has(button));
        }
        let actions = at_once.iter().filter(|button| !button.is_direction());
        let directions = at_once.iter().filter(|button| button.is_direction());
        let presses = actions.chain(directions).map(Event::Press);
        thumbs.events.iter().copied().chain(presses).chain(repeating.iter().map(Event::Repeat))
    }

    /// Makes `event` the only one that screens see.
    pub fn deliver(&mut self, event: Event) {
        (self.pressed, self.repeated) = match event {
            Event::Press(button) => (button.into(), button.into()),
            Event::Repeat(button) => (Buttons::NONE, Buttons::from(button) & !self.stale),
            Event::Text(_) => (Buttons::NONE, Buttons::NONE),
        };
        self.pending = self.pending & !self.pressed;
    }

    /// Clears the frame's presses, leaving only held buttons. An undelivered event is dropped.
    pub fn end_events(&mut self) {
        (self.pending, self.pressed, self.repeated) = Default::default();
    }

    /// Makes `button` count as up until it is pressed again.
    pub fn forget(&mut self, button: Button) {
        let button = self.layout.of(button);
        self.stale = self.stale.with(button, self.held.has(button));
        (self.pressed, self.repeated) = (self.pressed.with(button, false), self.repeated.with(button, false));
    }

    pub fn held(&self, button: Button) -> bool {
        (self.held & !self.pending & !self.stale | self.pressed).has(self.layout.of(button))
    }

    pub fn held_for(&self, button: Button) -> u32 {
        if self.held(button) { self.held_for[self.layout.of(button) as usize] } else { 0 }
    }

    pub fn pressed(&self, button: Button) -> bool {
        self.pressed.has(self.layout.of(button))
    }

    /// Whether `button` was pressed or has auto-repeated.
    pub fn repeated(&self, button: Button) -> bool {
        self.repeated.has(self.layout.of(button))
    }

    /// Returns the D-pad's step for menu navigation, as columns and rows, each from -1 to 1.
    pub fn nudge(&self) -> (i32, i32) {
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
        let (mut thumbs, mut pad) = (Thumbs::default(), Pad::default());
        thumbs.set(Button::A, true);
        thumbs.set(Button::A, false);
        pad.begin_frame(&thumbs, 16).for_each(|event| pad.deliver(event));
        assert!(pad.pressed(Button::A) && pad.held(Button::A));
        pad.end_events();
        assert!(!pad.held(Button::A));
    }

    #[test]
    fn a_button_is_not_held_before_its_press_is_delivered() {
        let (mut thumbs, mut pad) = (Thumbs::default(), Pad::default());
        thumbs.set(Button::Down, true);
        thumbs.set(Button::A, true);
        let holds_a = pad.begin_frame(&thumbs, 16).map(|event| {
            pad.deliver(event);
            pad.held(Button::A)
        });
        assert_eq!(holds_a.collect::<Vec<_>>(), [false, true]);
    }

    #[test]
    fn a_held_direction_repeats_unless_it_was_meant_for_the_last_screen() {
        let thumbs = Thumbs { held: Button::Down.into(), ..Thumbs::default() };
        for (forgotten, expected) in [(false, 9), (true, 1)] {
            let (mut pad, mut rows) = (Pad::default(), 0);
            for _ in 0..100 {
                for event in pad.begin_frame(&thumbs, 10) {
                    pad.deliver(event);
                    rows += pad.nudge().1;
                }
                if forgotten {
                    pad.forget(Button::Down);
                }
                pad.end_events();
            }
            assert_eq!(rows, expected);
        }
    }
}
