//! Procedural map generation: first the rooms and corridors, then what spawns in them.

mod layout;
pub(super) mod populate;
