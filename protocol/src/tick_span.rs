//! `TickSpan`: a period between two ticks.

use serde::{Deserialize, Serialize};

/// A period between two ticks, such as a cooldown or a countdown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TickSpan {
    /// The tick on which the period starts.
    pub start: u32,
    /// The tick on which the period ends.
    pub end: u32,
}

impl TickSpan {
    /// Returns the period's length in ticks, or 0 if it ends before it starts.
    pub fn ticks(self) -> u32 {
        self.end.saturating_sub(self.start)
    }
}
