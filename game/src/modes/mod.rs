//! The game modes. Each implements `GameMode`, except the arena, whose matches are played in the dungeon or in Candy
//! Cannon.

pub mod arena;
pub mod candy;
pub mod dungeon;
mod registry;
pub mod tower;
pub mod town;
