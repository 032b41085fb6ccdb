//! The schema of `candy.toml`, `chains.toml` and a ruleset's `arena` table.

use protocol::WinCondition;
use serde::{Deserialize, Serialize};

use crate::content::units::{EnemyScaling, RollRange, Ticks};

/// A bot's difficulty level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Difficulty {
    Easy,
    #[default]
    Normal,
    Hard,
}

impl Difficulty {
    pub const ALL: [Self; 3] = [Self::Easy, Self::Normal, Self::Hard];

    pub fn name(self) -> &'static str {
        ["Easy", "Normal", "Hard"][self as usize]
    }
}

/// A numeric lobby setting: its default (`usual`) and the values that the host can choose `from`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choices {
    pub usual: u16,
    pub from: Vec<u16>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CandyRules {
    pub name: String,
    pub art: String,
    pub blurb: String,
    pub music: String,
    pub looks: [String; 8],
    pub pay: Vec<u16>,
    pub seconds: Choices,
    pub volley_seconds: Choices,
    pub shots: Choices,
    pub step: Ticks,
    pub trap: Ticks,
    pub flight: Ticks,
    pub aims: [u16; 4],
    pub open_ground: u8,
    pub merciless: Ticks,
    pub points: CandyPoints,
    pub tiles: TileRules,
    pub smack: SmackRules,
    pub cleanser: CleanserRules,
    pub phase: Vec<CandyPhase>,
}

impl CandyRules {
    /// Candy Cannon's game id. Every other arena game's id is that of a ruleset.
    pub const ID: &str = "candy";
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CandyPoints {
    pub tile: u16,
    pub pattern: u16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TileRules {
    pub least: u8,
    pub a_player: u8,
    pub most: u8,
    pub every: Ticks,
    pub crowding: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SmackRules {
    pub refill: Ticks,
    pub charge: Ticks,
    pub clash: Ticks,
    pub stun: Ticks,
    pub push: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CleanserRules {
    pub every: u8,
    pub steps: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CandyPhase {
    pub name: String,
    pub sizes: [u16; 3],
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArenaRules {
    #[serde(default = "plain_emblem")]
    pub art: String,
    #[serde(default = "last")]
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
    #[serde(default)]
    pub recovers: Ticks,
    #[serde(default)]
    pub charted: bool,
    #[serde(default)]
    pub one_start: bool,
    pub closes_from: Option<Ticks>,
    #[serde(default)]
    pub truce: Ticks,
}

fn plain_emblem() -> String {
    "mode.other".into()
}

fn last() -> u8 {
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
    /// The percentage of its Crux that a hero drops on death.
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

/// A pace for a random deadline, named after a blockchain and its mean block time.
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
