//! The arena: party games that are set up in a lobby and cost nothing to lose.

pub mod lobby;
mod result;
pub(crate) mod standings;

pub use self::result::ArenaResult;
