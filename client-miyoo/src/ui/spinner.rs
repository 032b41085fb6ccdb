//! A numeric spinner, adjusted with Left and Right.

use crate::audio::{AudioQueue, Sound};
use crate::input::button::Button;
use crate::input::state::InputState;

/// The step starts at 10, and is multiplied by 10 each time this interval passes with Left or Right held.
const ACCELERATION_MS: u32 = 1200;

/// A chosen amount. It equals the maximum until the player changes it.
#[derive(Clone, Copy, Default)]
pub struct Spinner(Option<u32>);

impl Spinner {
    pub fn amount(self, max: u64) -> u32 {
        self.0.unwrap_or(u32::MAX).min(max.try_into().unwrap_or(u32::MAX))
    }

    /// Handles Left and Right, which move the amount to the next multiple of the step.
    pub fn update(&mut self, input: &InputState, max: u64, sound: &mut AudioQueue) {
        let held_ms = input.held_ms(Button::Left).max(input.held_ms(Button::Right));
        let before = self.amount(max);
        let step = 10u32.pow(1 + (held_ms / ACCELERATION_MS).min(7));
        self.0 = match input.menu_step().0 {
            0 => return,
            1.. => Some((before / step + 1).saturating_mul(step)),
            _ => Some(before.saturating_sub(1) / step * step),
        };
        if self.amount(max) != before {
            sound.play(Sound::MenuMove);
        }
    }
}
