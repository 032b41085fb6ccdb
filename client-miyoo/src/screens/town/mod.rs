//! The screens of the town.

mod gift;
pub(crate) mod hub;
mod party;
mod perks;
mod portal;
pub(crate) mod queue;
pub(crate) mod run_select;
mod stash;
mod talk;
pub(crate) mod tips;
pub(crate) mod vendors;
