//! The screens of the game's self-update.

mod install;
mod offer;
mod outcome;

pub(crate) use self::install::UpdateScreen;
pub(crate) use self::offer::OfferWatcher;
pub(crate) use self::outcome::{FirstStart, RolledBack};
