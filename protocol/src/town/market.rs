//! The town's shops, forge and bounties, as display-ready data from the server.

use serde::{Deserialize, Serialize};

use crate::gauge::Gauge;
use crate::progression::currency::CurrencyAmount;
use crate::progression::item::{ItemCard, StatLine};
use crate::world::build::ConsumableCard;

/// A bounty's id, valid until the bounty expires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BountyId(pub i64);

/// Something that the trader sells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ware {
    /// The ware's id, for [`crate::Request::Buy`].
    pub id: String,
    /// The price, in Crux.
    pub price: u32,
    /// What the buyer receives.
    pub goods: Goods,
}

/// What the buyer of a [`Ware`] receives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Goods {
    /// A healing potion, to take into runs.
    Potion {
        /// A description of the potion's effect.
        blurb: String,
        /// The maximum number of potions that a character can carry.
        belt_size: u8,
    },
    /// A consumable, which goes in the pouch. The card's count is 1.
    Consumable(ConsumableCard),
    /// An item, which goes in the stash. The card's id is a placeholder.
    Gear(ItemCard),
}

/// An augment (a stat bonus for an item's augment slot) that the forge can make.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecipeCard {
    /// The recipe's id, for [`crate::Request::Forge`].
    pub id: String,
    /// The augment's display name.
    pub name: String,
    /// The stat that the augment adds, with the minimum of its random value.
    pub min_stat: StatLine,
    /// The maximum of the augment's random value, inclusive, in the unit of `min_stat`.
    pub max_value: i32,
    /// The chance of each whole value from the minimum to the maximum, in percent. Each is rounded, so the sum may not
    /// be 100.
    pub odds: Vec<u8>,
    /// The prices, all of which must be paid.
    pub cost: Vec<CurrencyAmount>,
}

/// A reroll at the forge, for which the player has yet to send [`crate::Request::ChooseAugment`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ForgeChoice {
    /// The item's display name.
    pub item: String,
    /// The augment that the item has, as display text.
    pub old: String,
    /// The augment that was rolled, as display text.
    pub new: String,
}

/// A daily or weekly task that pays a reward, listed on the town's Bounty Board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BountyCard {
    /// The bounty's id, for [`crate::Request::ClaimBounty`].
    pub id: BountyId,
    /// A description of the task.
    pub task: String,
    /// The period's display name: "Daily" or "Weekly".
    pub period: String,
    /// The amount done, out of the amount required.
    pub progress: Gauge<u32>,
    /// The art name of the reward's icon.
    pub reward_icon: String,
    /// A description of the reward.
    pub reward: String,
    /// The seconds until the bounty is replaced, from when this card was sent.
    pub seconds_left: u32,
    /// Whether the reward has been claimed.
    pub is_claimed: bool,
}

impl BountyCard {
    /// Returns whether the bounty is complete and its reward is unclaimed.
    pub fn is_claimable(&self) -> bool {
        self.progress.current >= self.progress.max && !self.is_claimed
    }
}

/// What one character can buy, forge and earn in town.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Market {
    /// What the town's trader sells.
    pub wares: Vec<Ware>,
    /// The trader's changing stock, without what the character has bought of it.
    pub stock: Vec<Ware>,
    /// The reroll that waits for the player's choice, if there is one.
    pub forge_choice: Option<ForgeChoice>,
    /// The augments that the forge can make.
    pub recipes: Vec<RecipeCard>,
    /// The character's current daily and weekly tasks.
    pub bounties: Vec<BountyCard>,
    /// The items sold in town since the character's last run, newest first. Each can be bought back for its
    /// `sell_value`.
    pub sold: Vec<ItemCard>,
    /// The percentage of a deposit that the bank keeps. The fee is rounded up to a whole Crux.
    pub bank_fee_percent: u8,
}
