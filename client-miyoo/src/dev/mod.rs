//! Developer tools in the shipped program: scripts, autoplay and the benchmark.

pub(crate) mod autoplay;
pub mod bench;
pub(crate) mod bench_server;
pub mod script;
