//! The schema of `rewards.toml`: the gift of each level, and the trophies.

use protocol::Rarity;
use serde::Deserialize;

use super::counters::Counter;
use crate::spec::FileSpec;

pub(crate) const REWARDS: FileSpec = FileSpec::new("content/rewards.toml", &["*"]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reward {
    Crux(u16),
    Aether(u16),
    /// This number of Aether Cores.
    Core(u16),
    /// One random item of this rarity.
    Item(Rarity),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rewards {
    /// The gift for reaching each level, from level 2.
    pub levels: Vec<Reward>,
    /// The grades of trophy, from the lowest.
    pub medals: Vec<Medal>,
    pub trophies: Vec<TrophyDef>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Medal {
    pub art: String,
    pub reward: Reward,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrophyDef {
    pub id: String,
    pub name: String,
    pub text: String,
    /// An index into `medals`.
    pub medal: u8,
    pub needs: TrophyGoal,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum TrophyGoal {
    /// A counter, and the value that it must reach.
    Counter(Counter, u32),
    /// The ids of bosses or hunters that must each be killed.
    Kill(Vec<String>),
    /// The id of a quest that must be finished.
    Quest(String),
}
