//! The messages and state of each mode that has its own.

pub(crate) mod arena;
pub(crate) mod candy;
pub(crate) mod tower;
