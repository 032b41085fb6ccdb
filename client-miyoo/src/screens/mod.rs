//! The game's screens. Each takes button input and produces draw commands and sounds; none depends on a device.

pub(crate) mod chat;
mod help;
pub(crate) mod options;
pub(crate) mod prompt;
mod screen;
pub(crate) mod start;
pub(crate) mod town;

pub use self::options::pause::PauseMenu;
pub use self::screen::{Context, Screen, ScreenId, Transition};
pub use self::start::characters::CharacterSelect;
pub use self::start::connecting::{Connecting, ConnectionError, KeyChanged, draw_reconnecting};
pub use self::start::create::{CreateCharacter, auto_select};
pub use self::start::logged_out::LoggedOut;
pub use self::start::losses::DataLossNotice;
pub use self::start::title::{Title, draw_backdrop};
pub use self::town::hub::Hub;
pub use self::town::queue::QueueScreen;
pub use self::town::run_select::PartyCallWatcher;
pub use self::town::tips::tip_ids;
pub use crate::modes::arena::{ArenaResultScreen, CandyScreen, LobbyScreen};
pub use crate::modes::dungeon::result::RunResultScreen;
pub use crate::modes::dungeon::{DungeonScreen, is_last_minute};
pub use crate::modes::tower::screens::{BattleScreen, LandingScreen};
