//! Building blocks that every mode uses: random numbers, entity ids, pathfinding and the state digest.

pub(crate) mod digest;
pub(crate) mod entities;
pub(crate) mod pathfinding;
pub mod rng;
pub mod text;
