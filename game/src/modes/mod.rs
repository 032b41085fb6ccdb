//! The game modes. Each implements `GameMode`.

pub mod arena;
pub mod candy;
pub mod dungeon;
mod registry;
pub mod tower;
pub mod town;
