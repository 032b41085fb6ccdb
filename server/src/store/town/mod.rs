//! The town's transactions: the stash, shops, forge, perks, bounties and codex.

pub mod bounties;
pub mod codex;
pub mod forge;
pub mod perks;
pub mod profile;
pub mod stash;
pub mod trade;
