//! A rewind buffer for lag compensation: it lets a hit be tested at the tick that the attacker's screen showed.

use crate::core::digest::StateHasher;
use crate::mode::MAX_REWIND_TICKS;
use crate::modes::dungeon::world::Digest;

const CAPACITY_TICKS: usize = MAX_REWIND_TICKS as usize + 1;

/// A ring buffer with one value for each recent tick.
#[derive(Debug)]
pub(crate) struct RewindBuffer<T>([T; CAPACITY_TICKS]);

impl<T: Copy> RewindBuffer<T> {
    pub fn new(initial: T) -> Self {
        Self([initial; CAPACITY_TICKS])
    }

    pub fn record(&mut self, tick: u32, value: T) {
        self.0[tick as usize % CAPACITY_TICKS] = value;
    }

    /// Returns the value at the end of `tick`, which must be one of the last [`MAX_REWIND_TICKS`] ticks, or `None` if
    /// that tick has not ended.
    pub fn at(&self, tick: u32, now: u32) -> Option<T> {
        (tick < now).then(|| self.0[tick as usize % CAPACITY_TICKS])
    }
}

impl<T: Digest> Digest for RewindBuffer<T> {
    fn add_to(&self, hasher: &mut StateHasher) {
        self.0.add_to(hasher);
    }
}
