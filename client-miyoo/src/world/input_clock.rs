//! The input clock: decides when inputs are sent, and which world tick each is for.
//!
//! The server applies one input per tick to the hero. To keep the hero in step with the render clock, inputs are for
//! consecutive ticks, and are sent slightly slower or faster as the render clock is slewed (sped up or slowed down).

use std::ops::RangeInclusive;

/// While the input clock's lead over the render clock is in this range, its speed is not adjusted.
const DEAD_ZONE_TICKS: RangeInclusive<f64> = -1.25..=0.25;
/// While the input clock's lead over the render clock is in this range, it is corrected gradually. Outside it, the
/// clock is reset.
const SLEW_RANGE_TICKS: RangeInclusive<f64> = -3.0..=8.0;
/// The fraction by which the clock runs slower or faster while it is slewed.
const SLEW_RATE: f32 = 0.12;

#[derive(Clone, Copy, Default)]
pub(super) struct InputClock {
    /// The tick of the last input.
    tick: u32,
    /// The fraction of a tick that has passed since the last input.
    tick_fraction: f32,
}

impl InputClock {
    /// Advances the clock by one frame, which is `ticks` long. `render_tick` is the render clock's time at the end of
    /// that frame.
    pub fn advance(&mut self, ticks: f32, render_tick: f64) {
        let passed = f64::from(self.tick_fraction + ticks);
        let lead = f64::from(self.tick) + passed - render_tick;
        let mut speed = 1.0;
        if !SLEW_RANGE_TICKS.contains(&lead) {
            self.tick = (render_tick - passed) as u32;
        } else if lead > *DEAD_ZONE_TICKS.end() {
            speed -= SLEW_RATE;
        } else if lead < *DEAD_ZONE_TICKS.start() {
            speed += SLEW_RATE;
        }
        self.tick_fraction += ticks * speed;
    }

    /// If an input is due, moves on to its tick and returns that tick.
    pub fn take_due(&mut self) -> Option<u32> {
        if self.tick_fraction < 1.0 {
            return None;
        }
        self.tick_fraction -= 1.0;
        self.tick = self.tick.wrapping_add(1);
        Some(self.tick)
    }

    pub fn tick_fraction(self) -> f32 {
        self.tick_fraction
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inputs_are_for_consecutive_ticks_and_track_a_drifting_render_clock() {
        let mut clock = InputClock::default();
        let mut render_tick = 100.0;
        let mut ticks = Vec::new();
        for frame in 0..2000 {
            render_tick += 0.51 * [1.0, 0.9, 1.0, 1.1][frame / 100 % 4];
            clock.advance(0.51, render_tick);
            while let Some(tick) = clock.take_due() {
                assert!((-2.0..0.5).contains(&(f64::from(tick) - render_tick)), "{tick} at {render_tick}");
                ticks.push(tick);
            }
        }
        assert!(ticks.len() > 1000 && ticks.windows(2).all(|pair| pair[1] == pair[0] + 1));
    }
}
