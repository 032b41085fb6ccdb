//! A numeric spinner, adjusted with Left and Right.

use crate::audio::Soundtrack;
use crate::button::Button;
use crate::pad::Pad;

/// The step grows tenfold each time that a direction has been held for this much longer.
const HASTE_MS: u32 = 1200;

/// A chosen amount. It equals the maximum until the player changes it.
#[derive(Clone, Copy, Default)]
pub struct Picker(Option<u32>);

impl Picker {
    pub fn amount(self, most: u64) -> u32 {
        self.0.unwrap_or(u32::MAX).min(most.try_into().unwrap_or(u32::MAX))
    }

    /// Handles Left and Right, which move the amount to the next multiple of the step.
    pub fn update(&mut self, pad: &Pad, most: u64, sound: &mut Soundtrack) {
        let held_ms = pad.held_for(Button::Left).max(pad.held_for(Button::Right));
        let (before, step) = (self.amount(most), 10u32.pow(1 + (held_ms / HASTE_MS).min(7)));
        self.0 = match pad.nudge().0 {
            0 => return,
            1.. => Some((before / step + 1).saturating_mul(step)),
            _ => Some(before.saturating_sub(1) / step * step),
        };
        if self.amount(most) != before {
            sound.play("menu_move");
        }
    }
}
