//! Procedural map generation: first the rooms and corridors, then what spawns in them.

mod collapse;
mod corridors;
mod layout;
pub(super) mod populate;
mod populator;
mod room_graph;
mod special_rooms;
