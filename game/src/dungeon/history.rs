//! A rewind buffer for lag compensation: it lets a hit be tested at the tick that the attacker's screen showed.

use crate::mode::MOST_LAG;

const TICKS: usize = MOST_LAG as usize + 1;

/// A ring buffer with one value for each recent tick.
#[derive(Debug, Hash)]
pub(super) struct History<T>([T; TICKS]);

impl<T: Copy> History<T> {
    pub fn new(always: T) -> Self {
        Self([always; TICKS])
    }

    pub fn record(&mut self, tick: u32, value: T) {
        self.0[tick as usize % TICKS] = value;
    }

    /// Returns the value at the end of `tick`, which must be one of the last [`MAX_REWIND_TICKS`] ticks, or `None` if
    /// that tick has not ended.
    pub fn at(&self, tick: u32, now: u32) -> Option<T> {
        (tick < now).then(|| self.0[tick as usize % TICKS])
    }
}
