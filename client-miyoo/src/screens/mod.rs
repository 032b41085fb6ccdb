//! The game's screens. Each takes button input and produces draw commands and sounds; none depends on a device.

pub(crate) mod appearance;
pub(crate) mod backdrop;
pub(crate) mod chat;
mod context;
mod help;
pub(crate) mod history;
mod id;
mod key_link;
mod listing;
pub(crate) mod options;
pub(crate) mod prompt;
mod request;
mod screen;
pub(crate) mod start;
pub(crate) mod terms;
pub(crate) mod town;
pub(crate) mod update;

pub(crate) use self::context::Context;
pub use self::id::ScreenId;
pub(crate) use self::request::{Confirmation, Receipt};
pub(crate) use self::screen::{BaseScreen, Route, Screen, ScreenFlags, Transition};
