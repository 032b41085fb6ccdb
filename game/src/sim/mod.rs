//! Simulation without a server: bots play whole matches, for balance figures and tests.

pub mod candy;
pub mod dungeon;
pub mod headless;
pub mod tower;
