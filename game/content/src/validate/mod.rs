//! Content validation that field types cannot express: references between tables, ranges, and values that must agree.
//!
//! Each function takes the `Location` of the table that it checks, then that table, then any that it refers to.

pub(super) mod actions;
pub(super) mod arena;
pub(super) mod campaign;
pub(super) mod classes;
pub(super) mod dungeon;
pub(super) mod economy;
pub(super) mod enemies;
pub(super) mod run;
pub(super) mod tower;
