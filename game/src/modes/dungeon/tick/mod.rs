//! The stages of a dungeon's tick. `Dungeon::step` runs them in order.

pub(super) mod broadcast;
pub(super) mod clock;
pub(super) mod damage_over_time;
pub(super) mod heroes;
pub(super) mod input;
pub(super) mod interact;
pub(super) mod outcome;
