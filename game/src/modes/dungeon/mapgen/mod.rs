//! Procedural map generation: first the rooms and corridors, then what spawns in them.

pub(crate) mod layout;
pub(crate) mod populate;
