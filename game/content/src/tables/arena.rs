//! The schema of `chains.toml` and a ruleset's `arena` table.

use protocol::WinCondition;
use serde::Deserialize;

use crate::spec::FileSpec;
use crate::units::{EnemyScaling, RollRange, Ticks};

pub(crate) const CHAINS: FileSpec = FileSpec::new("content/chains.toml", &["chain/decimals|family|uri_scheme"]);

/// A numeric lobby setting: its default, and the values that the host can choose from.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choices {
    pub usual: u16,
    pub from: Vec<u16>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArenaRules {
    #[serde(default = "default_emblem")]
    pub art: String,
    #[serde(default = "default_order")]
    pub order: u8,
    pub wins: WinCondition,
    pub aim: String,
    pub deadline: Deadline,
    pub pay: Vec<u16>,
    pub portal: String,
    pub rooms: [u8; 2],
    pub packs: RollRange,
    pub strength: EnemyScaling,
    pub kit: ArenaKit,
    #[serde(default)]
    pub points: ScoreRules,
    /// How long a downed hero takes to revive without help. 0 turns that off.
    #[serde(default)]
    pub recovers: Ticks,
    #[serde(default)]
    pub charted: bool,
    #[serde(default)]
    pub one_start: bool,
    /// The time at which a ring starts to shrink and to damage the heroes outside it. `None` for no ring.
    pub closes_from: Option<Ticks>,
    #[serde(default)]
    pub truce: Ticks,
}

fn default_emblem() -> String {
    "mode.other".into()
}

/// The default `order`, which lists an arena game after all those that set one.
fn default_order() -> u8 {
    u8::MAX
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Deadline {
    Minutes(Choices),
    /// A hidden, random deadline, whose mean comes from an entry of `chains.toml`.
    Chain,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArenaKit {
    pub level: u8,
    pub potions: u8,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScoreRules {
    pub crux: u16,
    pub kill: u16,
    /// The percentage of its Crux that a hero drops when it is downed.
    pub spilt: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chains {
    pub usual: String,
    pub chain: Vec<Chain>,
}

impl Chains {
    /// Returns the chain with this id, or the default chain if there is none.
    pub fn get(&self, id: &str) -> &Chain {
        let find = |id: &str| self.chain.iter().find(|chain| chain.id == id);
        find(id).or_else(|| find(&self.usual)).expect("the usual chain is in the table")
    }
}

/// A preset for a random deadline: its mean time, and a dungeon size to suit. Each is named after a blockchain, and
/// takes that chain's mean block time.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chain {
    pub id: String,
    pub mean_seconds: u16,
    pub decimals: u8,
    pub family: String,
    pub uri_scheme: String,
    pub levels: u8,
    pub rooms: [u8; 2],
}
