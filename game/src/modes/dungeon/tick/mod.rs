//! The stages of a dungeon's tick. `Dungeon::step` runs them in order.

pub(super) mod interact;
pub(super) mod outcome;
