//! The schema of `items.toml`, `uniques.toml`, `affixes.toml` and `loot.toml`.

use protocol::Slot;
use serde::Deserialize;

use crate::content::units::{Spread, Ticks};
use crate::stats::{Stat, Stats};

/// The definition of an item base or a unique.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ItemBase {
    pub name: String,
    pub icon: String,
    pub slot: Slot,
    pub stats: Stats,
    pub weight: u16,
    #[serde(default)]
    pub note: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Affix {
    pub name: String,
    pub stat: Stat,
    pub roll: Spread,
    /// Fixed stats that the affix also gives, whatever the roll.
    #[serde(default)]
    pub with: Stats,
    pub slots: Vec<Slot>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LootRules {
    pub bag: u8,
    pub stash: u8,
    pub belt: u8,
    pub potion_heals: u8,
    pub potion_cooldown: Ticks,
    pub unique_chance: u8,
    pub enemy: Drops,
    pub elite: Drops,
    pub boss: Drops,
    pub breakable: Drops,
    pub chest: [ChestLook; 8],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drops {
    pub crux_chance: u8,
    pub crux: Spread,
    pub aether_chance: u8,
    pub aether: Spread,
    pub potion_chance: u8,
    pub item_chance: u8,
    pub rarity: [u16; 5],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChestLook {
    pub name: String,
    pub art: String,
    pub weight: u16,
    pub items: Spread,
    pub crux: Spread,
    pub aether: Spread,
    pub potion_chance: u8,
    pub rarity: [u16; 5],
}
