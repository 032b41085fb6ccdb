//! The screens of the town.

pub(crate) mod gear;
pub(crate) mod hub;
mod party;
mod place_select;
mod portal;
pub(crate) mod queue;
pub(crate) mod run_select;
mod talk;
pub(crate) mod tips;
pub(crate) mod vendors;
