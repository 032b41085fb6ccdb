//! What the town's keepers offer, worded by the server and ready to show.

use serde::{Deserialize, Serialize};

use crate::card::{ItemCard, Price, StatLine};

/// One bounty, from when it is posted until it expires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BountyId(pub i64);

/// Something that the trader sells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ware {
    /// For [`crate::Request::Buy`].
    pub id: String,
    /// In Crux.
    pub price: u32,
    /// What it is.
    pub goods: Goods,
}

/// What a [`Ware`] is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Goods {
    /// Goes on the belt.
    Potion {
        /// What it does.
        blurb: String,
        /// How many the belt holds.
        belt: u8,
    },
    /// Goes in the stash. The card's id means nothing.
    Gear(ItemCard),
}

/// An augment that the forge can make.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecipeCard {
    /// For [`crate::Request::Forge`].
    pub id: String,
    /// As shown.
    pub name: String,
    /// What it adds, at the least.
    pub least: StatLine,
    /// The most that it can roll.
    pub most: i32,
    /// All of these.
    pub cost: Vec<Price>,
}

/// A task on the Bounty Board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BountyCard {
    /// For [`crate::Request::Claim`].
    pub id: BountyId,
    /// What to do.
    pub task: String,
    /// "Daily" or "Weekly".
    pub period: String,
    /// How much is done, and of how much.
    pub progress: (u32, u32),
    /// The art of what it pays.
    pub reward_icon: String,
    /// What it pays.
    pub reward: String,
    /// Until it is replaced, from when this was sent.
    pub seconds_left: u32,
    /// Whether it has paid.
    pub claimed: bool,
}

impl BountyCard {
    /// Whether it is done, and has yet to pay.
    pub fn is_owed(&self) -> bool {
        self.progress.0 >= self.progress.1 && !self.claimed
    }
}

/// What one character can buy, forge and earn in town.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Market {
    /// The trader's.
    pub wares: Vec<Ware>,
    /// The forge's.
    pub recipes: Vec<RecipeCard>,
    /// The board's.
    pub bounties: Vec<BountyCard>,
    /// What it has sold in town since its last run, newest first. Each can be bought back for its `worth`.
    pub sold: Vec<ItemCard>,
    /// The percentage of a deposit that the bank keeps, rounded up to a whole Crux.
    pub bank_fee: u8,
}

/// One entry of the codex. Until its subject has been met it has only art, to be shown as a silhouette.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodexPage {
    /// Its picture.
    pub art: String,
    /// `None` until it has been met.
    pub name: Option<String>,
    /// Short lines, such as where it lives.
    pub facts: Vec<String>,
    /// A sentence or two.
    pub text: String,
}

/// The codex's pages on one kind of thing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodexChapter {
    /// As shown.
    pub name: String,
    /// In order.
    pub pages: Vec<CodexPage>,
}
