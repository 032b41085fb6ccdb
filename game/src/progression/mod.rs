//! What a character keeps between runs: level, items, stats, animals, bounties, the codex and the campaign.

pub mod animal;
pub(crate) mod armour;
pub mod attire;
pub mod bounty;
pub mod campaign;
pub mod character;
pub mod codex;
pub mod cosmetics;
pub mod daily;
pub mod forge;
pub mod goal;
pub mod item;
pub mod moveset;
pub mod portal;
pub mod pouch;
pub mod stock;
