//! The stages of a dungeon's tick. `Dungeon::step` runs them in order.

pub(super) mod broadcast;
pub(super) mod clock;
pub(super) mod heroes;
pub(super) mod indirect_damage;
pub(super) mod input;
pub(super) mod interact;
pub(super) mod outcome;
pub(super) mod special_rooms;
