//! Items: their slots, rarities, stats and cards.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

/// An item's id, unique for the lifetime of the server's database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ItemId(pub i64);

/// An equipment slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names are self-explanatory")]
pub enum Slot {
    Weapon,
    Offhand,
    Head,
    Body,
    Boots,
    Charm,
}

impl Slot {
    /// Every slot, in display order.
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();
}

/// An item's rarity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names are self-explanatory")]
pub enum Rarity {
    Common,
    Uncommon,
    Rare,
    Epic,
    Legendary,
}

impl Rarity {
    /// Every rarity, commonest first.
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

    /// Returns the display name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Common => "Common",
            Self::Uncommon => "Uncommon",
            Self::Rare => "Rare",
            Self::Epic => "Epic",
            Self::Legendary => "Legendary",
        }
    }
}

/// One stat of an item or a hero. Lines with the same label are comparable, and higher is better.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StatLine {
    /// The art name of the stat's icon.
    pub icon: String,
    /// The stat's label, such as "ATK".
    pub label: String,
    /// The stat's amount, in `unit`. It may be negative.
    pub value: i32,
    /// The suffix after the value, such as "%".
    pub unit: String,
}

/// The amount that a player receives for selling an item, in town or in a dungeon.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SellValue {
    /// The Crux paid into the purse.
    pub crux: u32,
    /// The Aether paid. Only rare or better items yield any.
    pub aether: u32,
}

impl std::iter::Sum for SellValue {
    fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
        values.fold(Self::default(), |sum, next| Self {
            crux: sum.crux.saturating_add(next.crux),
            aether: sum.aether.saturating_add(next.aether),
        })
    }
}

/// An item, ready to display.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ItemCard {
    /// The id by which requests and commands name the item.
    pub id: ItemId,
    /// The item's display name, including affixes.
    pub name: String,
    /// The art name of the item's icon.
    pub icon: String,
    /// The equipment slot that the item is worn in.
    pub slot: Slot,
    /// The name of a weapon's family, such as "Axe". Empty for other items.
    pub family: String,
    /// The item's rarity.
    pub rarity: Rarity,
    /// All of the item's stats.
    pub stats: Vec<StatLine>,
    /// The display text of the augment (a forged stat bonus) in each augment slot. `None` for an empty slot.
    pub augments: Vec<Option<String>>,
    /// The description of a unique item's special property. Empty for other items.
    pub note: String,
    /// What the item sells for in town; or, for an item in a [`crate::Loadout`], in a dungeon.
    pub sell_value: SellValue,
    /// A weighted sum of the item's stats, for sorting and comparing. It has no unit, and higher is better.
    pub power: u16,
    /// Whether the item belongs to the free starter kit.
    pub is_starter: bool,
    /// Whether the owner has locked the item against being sold or discarded.
    pub is_locked: bool,
}

impl ItemCard {
    /// Returns whether the item is a weapon of one of the `favoured` families.
    pub fn is_favoured(&self, favoured: &[String]) -> bool {
        favoured.contains(&self.family)
    }

    /// Returns how good the item is for a class that favours these weapon families: its `power`, and a third more for
    /// a favoured weapon.
    pub fn rating(&self, favoured: &[String]) -> u32 {
        u32::from(self.power) * if self.is_favoured(favoured) { 4 } else { 3 } / 3
    }
}
