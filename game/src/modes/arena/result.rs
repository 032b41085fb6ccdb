//! `ArenaResult`: one player's placing and reward in an arena match.

use std::fmt;

use protocol::Podium;

use crate::core::text::comma_list;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArenaResult {
    pub podium: Podium,
    pub crux: u32,
    pub seconds: u32,
    /// Whether the hero was killed in the Delve (the treasure hunt) before the roof collapsed. It is false in every
    /// other game, and only the balance simulation reads it.
    pub was_slain: bool,
}

impl fmt::Display for ArenaResult {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let rows = comma_list(self.podium.rows.iter().map(|row| format!("{} {} ({})", row.place, row.name, row.score)));
        write!(formatter, "{}, for {} Crux; {rows}", self.podium.heading, self.crux)
    }
}
