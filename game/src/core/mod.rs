//! Building blocks that every mode uses: random numbers, entity ids, text and the state digest.

pub(crate) mod digest;
pub(crate) mod entities;
pub mod rng;
mod shared_archetypes;
pub mod text;
