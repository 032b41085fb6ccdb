//! The arena: party games that are set up in a lobby and cost nothing to lose.

pub(super) mod bot;
pub(super) mod contest;
pub(super) mod games;
pub(super) mod hidden_deadline;
mod live_deadline;
pub mod lobby;
mod result;
mod ring;
mod scoreboard;
pub(crate) mod standings;

pub use self::result::ArenaResult;
