//! From a D-pad that is read each frame to one direction a tick.

use protocol::{Controls, Way};

use crate::button::Button;
use crate::pad::Pad;

/// A tap in mid-step is kept for this long, so that a turn can be asked for early.
const KEPT_MS: u32 = 220;
const BUTTONS: [Button; 4] = [Button::Up, Button::Down, Button::Left, Button::Right];

#[derive(Default)]
pub(super) struct Steering {
    /// By [`Way`], for those held in this frame: for how long.
    held: [Option<u32>; 4],
    /// The last way pressed that has not led to a step, and for how much longer it counts.
    tapped: Option<(Way, u32)>,
    /// Smack and Cleanser, until they go out.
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

    /// The newest direction that is open. With two held, a runner so slides along a wall and turns at the first gap.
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
