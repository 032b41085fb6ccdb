//! The last few ticks of something, so that a blow can be judged at the tick that was on its player's screen.

use crate::mode::MOST_LAG;

const TICKS: usize = MOST_LAG as usize + 1;

#[derive(Debug, Hash)]
pub(super) struct History<T>([T; TICKS]);

impl<T: Copy> History<T> {
    pub fn new(always: T) -> Self {
        Self([always; TICKS])
    }

    pub fn record(&mut self, tick: u32, value: T) {
        self.0[tick as usize % TICKS] = value;
    }

    /// As it was at the end of one of the last [`MOST_LAG`] ticks, or `None` for one that has not ended.
    pub fn at(&self, tick: u32, now: u32) -> Option<T> {
        (tick < now).then(|| self.0[tick as usize % TICKS])
    }
}
