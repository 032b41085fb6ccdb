//! The campaign's rules: quests, dialogue, upgrades and one-time rewards, as pure functions of a character's
//! [`Progress`]. The store and the simulator share them.

pub mod awards;
pub mod benefits;
pub mod cards;
pub mod dialogue;
pub mod last_run;
mod progress;
pub mod quests;
pub mod run;
#[cfg(test)]
mod tests;

pub use self::progress::{AwardKind, Progress};
