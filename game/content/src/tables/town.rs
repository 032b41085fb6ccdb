//! The schema of `town.toml`, `trade.toml`, `augments.toml` and `bounties.toml`.

use std::collections::BTreeMap;

use protocol::Rarity;
use serde::Deserialize;

use crate::spec::FileSpec;
use crate::stats::Stat;
use crate::units::RollRange;

/// The content digest covers whether a place has `art`, because such a place blocks its tile.
pub(crate) const TOWN: FileSpec = FileSpec {
    presence_only: &["places/*/art"],
    ..FileSpec::new("content/town.toml", &["name|music", "places/*/name|verb|lines"])
};
pub(crate) const TRADE: FileSpec = FileSpec::new("content/trade.toml", &[]);
pub(crate) const AUGMENTS: FileSpec = FileSpec::new("content/augments.toml", &["*/name"]);
pub(crate) const BOUNTIES: FileSpec = FileSpec::new("content/bounties.toml", &[]);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TownDef {
    pub name: String,
    pub music: Vec<String>,
    pub places: BTreeMap<String, TownPlace>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TownPlace {
    pub name: String,
    #[serde(default)]
    pub art: String,
    pub verb: String,
    pub screen: Option<String>,
    #[serde(default)]
    pub lines: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trade {
    pub compactor: Compactor,
    pub trader: Trader,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Compactor {
    /// The Crux that a Compactor (where players sell items) pays for one item. This and `aether` are indexed by rarity.
    pub crux: [u16; 5],
    pub aether: [u16; 5],
    pub dungeon_rate: u16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trader {
    pub bank_fee: u8,
    pub potion: u16,
    pub augment_slots: u8,
    /// The price in Crux of each item base on sale.
    pub gear: BTreeMap<String, u16>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Augment {
    pub name: String,
    pub stat: Stat,
    pub roll: RollRange,
    pub aether: u16,
    pub crux: u16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounties {
    pub daily: Vec<Bounty>,
    pub weekly: Vec<Bounty>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounty {
    pub task: Task,
    pub target: u16,
    pub reward: Reward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Kill,
    Extract,
    /// Pick up items of this rarity or better.
    Collect(Rarity),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reward {
    Crux(u16),
    Aether(u16),
    Core(u16),
    Item(Rarity),
}
