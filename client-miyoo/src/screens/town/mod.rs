//! The screens of the town.

pub(crate) mod gift;
pub(crate) mod hub;
pub(crate) mod party;
pub(crate) mod perks;
pub(crate) mod portal;
pub(crate) mod queue;
pub(crate) mod run_select;
pub(crate) mod stash;
pub(crate) mod talk;
pub(crate) mod tips;
pub(crate) mod vendors;
