//! `ArenaResult`: what an arena match changes in the store.

use std::fmt;

use protocol::Podium;

use crate::core::text::comma_list;

/// One player's result in an arena match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArenaResult {
    pub podium: Podium,
    pub crux: u32,
    pub seconds: u32,
    /// Whether the hero died in the Delve (the treasure hunt) before its hidden deadline.
    pub was_slain: bool,
}

impl fmt::Display for ArenaResult {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let rows = comma_list(self.podium.rows.iter().map(|row| format!("{} {} ({})", row.place, row.name, row.score)));
        write!(formatter, "{}, for {} Crux; {rows}", self.podium.heading, self.crux)
    }
}
