//! The arena's screens.

mod candy;
mod history;
mod lobby;
mod podium;
mod tents;

pub use self::candy::CandyScreen;
pub(super) use self::history::{RunHistory, draw_last_fairness};
pub use self::lobby::LobbyScreen;
pub use self::podium::ArenaResultScreen;
pub(super) use self::tents::LobbyBrowser;
