//! The schema of `items.toml`, `uniques.toml`, `affixes.toml` and `loot.toml`.

use protocol::Slot;
use serde::Deserialize;

use crate::spec::FileSpec;
use crate::stats::{Stat, Stats};
use crate::units::{RollRange, Ticks};

pub(crate) const ITEMS: FileSpec = FileSpec::new("content/items.toml", &["*/name|icon|note"]);
pub(crate) const UNIQUES: FileSpec = FileSpec::new("content/uniques.toml", &["*/name|icon|note"]);
pub(crate) const AFFIXES: FileSpec = FileSpec::new("content/affixes.toml", &["*/name"]);
pub(crate) const LOOT: FileSpec = FileSpec::new("content/loot.toml", &["chest/name|art"]);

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
    pub roll: RollRange,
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
    pub enemy: DropTable,
    pub elite: DropTable,
    pub boss: DropTable,
    pub breakable: DropTable,
    pub chest: [ChestDef; 8],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DropTable {
    pub crux_chance: u8,
    pub crux: RollRange,
    pub aether_chance: u8,
    pub aether: RollRange,
    pub potion_chance: u8,
    pub item_chance: u8,
    pub rarity: [u16; 5],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChestDef {
    pub name: String,
    pub art: String,
    pub weight: u16,
    pub items: RollRange,
    pub crux: RollRange,
    pub aether: RollRange,
    pub potion_chance: u8,
    pub rarity: [u16; 5],
}
