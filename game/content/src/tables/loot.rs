//! The schema of `items.toml`, `uniques.toml`, `sets.toml`, `affixes.toml` and `loot.toml`.

use protocol::Slot;
use serde::Deserialize;

use crate::spec::FileSpec;
use crate::stats::{Stat, Stats};
use crate::units::{RollRange, Ticks};

pub(crate) const ITEMS: FileSpec = FileSpec::new("content/items.toml", &["*/name|icon|note"]);
pub(crate) const UNIQUES: FileSpec = FileSpec::new("content/uniques.toml", &["*/name|icon|note"]);
pub(crate) const SETS: FileSpec = FileSpec::new("content/sets.toml", &["*/name"]);
pub(crate) const AFFIXES: FileSpec = FileSpec::new("content/affixes.toml", &["*/name"]);
pub(crate) const LOOT: FileSpec = FileSpec::new("content/loot.toml", &["chest/name|art"]);

/// The definition of an item base or a unique.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ItemBase {
    pub name: String,
    pub icon: String,
    pub slot: Slot,
    /// The id of a weapon's family in `weapons.toml`. A weapon with none counts as its wielder's first favoured family.
    pub family: Option<String>,
    /// The item's stats. A base's are those of a common item, and increase with rarity. A unique's are fixed.
    pub stats: Stats,
    /// The relative chance that a random drop is this item. With 0, it never drops in a dungeon.
    pub weight: u16,
    /// The text on the item's card that describes its effect on play.
    #[serde(default)]
    pub note: String,
    /// For a unique: the id of the only boss that drops it.
    pub boss: Option<String>,
    /// The id of the set in `sets.toml` that the item is a piece of.
    pub set: Option<String>,
}

/// A set of items that gives bonuses when several are worn.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SetDef {
    pub name: String,
    #[serde(rename = "bonus")]
    pub bonuses: Vec<SetBonus>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SetBonus {
    /// The minimum number of pieces worn.
    pub pieces: u8,
    pub stats: Stats,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Affix {
    pub name: String,
    pub stat: Stat,
    /// The range of the bonus to `stat`.
    pub roll: RollRange,
    /// Fixed stats that the affix also gives, whatever the roll.
    #[serde(default, rename = "with")]
    pub fixed_stats: Stats,
    /// The equipment slots whose items can have the affix.
    pub slots: Vec<Slot>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LootRules {
    /// The number of items that a hero can carry in a run, besides those that it wears.
    pub bag: u8,
    /// The number of items that a character can store in town.
    pub stash: u8,
    /// The maximum number of potions that a hero can carry.
    #[serde(rename = "belt")]
    pub max_potions: u8,
    /// A potion's healing, as a percentage of maximum health.
    #[serde(rename = "potion_heals")]
    pub potion_heal_percent: u8,
    pub potion_cooldown: Ticks,
    /// The percentage of legendary drops that are uniques.
    pub unique_chance: u8,
    pub enemy: DropTable,
    pub elite: DropTable,
    pub boss: DropTable,
    /// The drops from a prop that a hero breaks.
    pub breakable: DropTable,
    /// The chest tiers, from the lowest. The last is used only for the boss's chest.
    pub chest: [ChestDef; 8],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DropTable {
    /// The chance of dropping Crux, in percent. The other chances are also in percent, and each is rolled separately.
    pub crux_chance: u8,
    pub crux: RollRange,
    pub aether_chance: u8,
    pub aether: RollRange,
    pub potion_chance: u8,
    pub item_chance: u8,
    /// The weights of a dropped item's rarity, from common to legendary.
    pub rarity: [u16; 5],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChestDef {
    pub name: String,
    pub art: String,
    /// The relative chance of rolling this tier for a chest, before the portal's `chest_tier_bonus` is added.
    pub weight: u16,
    /// The number of items in the chest.
    pub items: RollRange,
    pub crux: RollRange,
    pub aether: RollRange,
    /// The chance that the chest holds a potion, in percent.
    pub potion_chance: u8,
    /// The weights of each item's rarity, from common to legendary.
    pub rarity: [u16; 5],
}
