//! Simulation without a server: bots play whole matches, for balance figures and tests.

pub mod arena;
pub mod campaign;
pub mod candy;
pub mod dungeon;
pub mod headless;
pub mod registry;
pub mod tower;
