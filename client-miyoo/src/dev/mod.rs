//! Developer tools in the shipped program: scripts, autoplay and the benchmark.

mod arena;
pub mod autoplay;
pub mod bench;
mod candy;
mod registry;
pub mod script;
mod tower;
