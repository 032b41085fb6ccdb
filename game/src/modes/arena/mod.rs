//! The arena: party games that are set up in a lobby and cost nothing to lose.

pub mod lobby;
pub(crate) mod results;
