//! The screens of the town.

mod block_bell;
pub(crate) mod gear;
pub(crate) mod hub;
mod journal;
mod party;
pub(crate) mod portal;
pub(crate) mod queue;
mod story;
pub(crate) mod tips;
pub(crate) mod vendors;
