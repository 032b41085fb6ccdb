//! The campaign's jobs: quests, dialogue, one-time rewards, upgrades and records. `game::progression::campaign` has
//! the rules, and `progress` maps its state to rows.

pub(super) mod awards;
pub(super) mod progress;
pub(super) mod records;
pub mod requests;
