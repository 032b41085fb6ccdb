//! Developer tools in the shipped program: scripts, autoplay, the benchmark and the determinism check.

mod arena;
pub mod autoplay;
pub mod bench;
mod candy;
pub mod determinism;
mod registry;
pub mod script;
mod tower;
