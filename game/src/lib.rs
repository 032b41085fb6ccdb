//! All of Blackthorn's game rules. This crate does no I/O, reads no clock and uses no floats, so a world is a pure
//! function of its seed, content, roster and inputs.

pub mod animal;
pub mod arena;
pub mod bot;
pub mod bounty;
pub mod bouts;
pub mod candy;
pub mod chance;
pub mod character;
pub mod codex;
pub mod content;
pub mod dungeon;
pub mod hollow;
pub mod item;
pub mod matches;
pub mod mode;
pub mod muster;
pub mod replay;
pub mod simulation;
pub mod stats;
pub mod tower;
pub mod trial;

mod cast;
mod digest;
mod path;
mod podium;
