//! What a character keeps between runs: level, items, stats, animals, bounties and the codex.

pub mod animal;
pub(crate) mod armour;
pub mod bounty;
pub mod character;
pub mod codex;
pub mod item;
pub mod moveset;
pub mod portal;
pub mod pouch;
