//! The client's side of each game mode: its state, view and screens.

pub(crate) mod arena;
pub mod candy;
pub(crate) mod dungeon;
pub mod tower;
