//! The message and state types that are specific to one game mode: the arena, Candy Cannon or the Tower.

pub(crate) mod arena;
pub(crate) mod candy;
pub(crate) mod tower;
