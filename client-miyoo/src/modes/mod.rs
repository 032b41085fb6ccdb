//! The client's side of each game mode: its state, view and screens.

mod arena;
pub mod candy;
pub(crate) mod dungeon;
pub(crate) mod mode;
pub(crate) mod registry;
pub mod tower;
