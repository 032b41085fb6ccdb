//! Every screen. Each takes buttons, and gives marks and sounds; none knows a device.

mod account;
mod characters;
mod chat;
mod connecting;
mod create;
mod dungeon;
mod entry;
mod find;
mod gift;
mod help;
mod hub;
mod keepers;
mod mutes;
mod pause;
mod people;
mod perks;
mod portal;
mod prompt;
mod queue;
mod result;
mod screen;
mod settings;
mod stash;
mod talk;
mod title;
mod tower;

pub use self::characters::Characters;
pub use self::connecting::{Connecting, Failure, Trust, draw_outage};
pub use self::create::{Create, seek};
pub use self::dungeon::{Dungeon, is_last_minute};
pub use self::hub::Hub;
pub use self::queue::Queue;
pub use self::result::Outcome;
pub use self::screen::{Context, Name, Screen, Step};
pub use self::title::{Title, draw_backdrop};
pub use self::tower::{Battle, Landing};
