//! The arena's screens.

mod candy;
mod history;
mod lobby;
mod podium;
mod tents;

pub use self::candy::Candy;
pub(super) use self::history::{History, draw_last_seal};
pub use self::lobby::Lobby;
pub use self::podium::Podium;
pub(super) use self::tents::Tents;
