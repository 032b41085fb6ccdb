//! The schema of `upgrades.toml`: what a character can build in town.

use serde::Deserialize;

use crate::spec::FileSpec;
use crate::units::Light;

pub(crate) const UPGRADES: FileSpec = FileSpec::new("content/upgrades.toml", &["*"]);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UpgradeDef {
    pub name: String,
    pub text: String,
    pub icon: String,
    /// The price in Crux.
    pub price: u32,
    /// The id of an upgrade that must be built first.
    pub after: Option<String>,
    pub gives: Benefit,
    /// The size of the benefit, in the unit that its kind has.
    pub amount: u8,
    pub prop: TownProp,
}

/// What an upgrade improves. The amounts of upgrades with one benefit add up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Benefit {
    /// More places in the bag.
    Bag,
    /// More places in the stash.
    Stash,
    /// More potions on the belt, except against rivals.
    Belt,
    /// Steps of rarity for the starter kit, except against rivals.
    Kit,
    /// More items in the trader's daily stock.
    Stock,
    /// More daily bounties.
    Bounties,
    /// More rolls at the forge, of which the best counts.
    ForgeRolls,
    /// A percentage added to what the Town Compactor pays in Crux.
    SaleBonus,
    /// A percentage off potions. The benefits below are also percentages off.
    PotionDiscount,
    ConsumableDiscount,
    ForgeDiscount,
    BankFeeDiscount,
    PortalDiscount,
    /// A percentage off the share of the purse that a death takes.
    DeathDiscount,
}

/// A prop that only one player sees in town.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TownProp {
    pub art: String,
    /// The column and row of its tile.
    pub at: [u8; 2],
    /// Whether it is drawn under actors.
    #[serde(default, rename = "flat")]
    pub is_flat: bool,
    pub light: Option<Light>,
}
