//! Every screen. Each takes buttons, and gives marks and sounds; none knows a device.

mod characters;
mod connecting;
mod create;
mod dungeon;
mod help;
mod hub;
mod pause;
mod portal;
mod prompt;
mod result;
mod screen;
mod settings;
mod stash;
mod talk;
mod title;

pub use self::characters::Characters;
pub use self::connecting::{Connecting, Failure, Trust, draw_outage};
pub use self::create::{Create, seek};
pub use self::dungeon::{Dungeon, is_last_minute};
pub use self::hub::Hub;
pub use self::result::Outcome;
pub use self::screen::{Context, Name, Screen, Step};
pub use self::title::{Title, draw_backdrop};
