//! The arena's screens.

mod browser;
mod history;
mod lobby;
mod podium;

pub(crate) use self::browser::LobbyBrowser;
pub(crate) use self::history::{RunHistory, draw_last_fairness};
pub use self::lobby::LobbyScreen;
pub use self::podium::ArenaResultScreen;
pub use super::candy::screen::CandyScreen;
