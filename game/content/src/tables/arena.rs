//! The schema of `chains.toml` and a ruleset's `arena` table.

use protocol::WinCondition;
use serde::Deserialize;

use crate::spec::FileSpec;
use crate::units::{EnemyScaling, RollRange, Ticks};

pub(crate) const CHAINS: FileSpec = FileSpec::new("content/chains.toml", &["chain/name|decimals|family|uri_scheme"]);

/// A numeric lobby setting: its default, and the values that the host can choose from.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choices {
    /// The default value, which must be one of `options`.
    #[serde(rename = "usual")]
    pub default: u16,
    /// The values that the host can choose from.
    #[serde(rename = "from")]
    pub options: Vec<u16>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArenaRules {
    #[serde(default = "default_emblem")]
    pub art: String,
    /// The sort key for the list of arena games. The lowest comes first.
    #[serde(default = "default_order")]
    pub order: u8,
    #[serde(rename = "wins")]
    pub win_condition: WinCondition,
    /// The text that tells players the objective.
    #[serde(rename = "aim")]
    pub objective: String,
    pub deadline: Deadline,
    /// The Crux paid for each finishing place, from first. With `WinCondition::Treasure`, it is per dungeon level.
    pub pay: Vec<u16>,
    /// The id of the portal tier to base the dungeon on. `rooms`, `packs` and `strength` replace that tier's values.
    pub portal: String,
    /// The map's size in rooms, as columns and rows. With `Deadline::Chain`, the chain's size is used instead.
    pub rooms: [u8; 2],
    /// The number of enemy packs per room, as in `PortalTier::packs`.
    pub packs: RollRange,
    pub strength: EnemyScaling,
    /// The level and potions that every hero starts with.
    pub kit: ArenaKit,
    #[serde(default)]
    pub points: ScoreRules,
    /// How long a downed hero takes to revive without help. 0 turns that off.
    #[serde(default, rename = "recovers")]
    pub self_revive_after: Ticks,
    /// Whether the whole map and the goal's position are shown from the start.
    #[serde(default, rename = "charted")]
    pub reveals_map: bool,
    /// Whether all teams spawn in the same room.
    #[serde(default, rename = "one_start")]
    pub has_shared_spawn: bool,
    /// The time at which a ring starts to shrink and to damage the heroes outside it. `None` for no ring.
    #[serde(rename = "closes_from")]
    pub ring_closes_from: Option<Ticks>,
    /// The period at the start of a match in which heroes cannot damage each other.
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
    /// A visible time limit, which the host chooses.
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
    /// The points for each Crux that a hero holds.
    pub crux: u16,
    /// The points for each kill.
    pub kill: u16,
    /// The percentage of its Crux that a hero drops when it is downed.
    #[serde(rename = "spilt")]
    pub dropped_percent: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chains {
    /// The id of the default chain.
    #[serde(rename = "usual")]
    pub default: String,
    pub chain: Vec<Chain>,
}

impl Chains {
    /// Returns the chain with this id, or the default chain if there is none.
    pub fn get(&self, id: &str) -> &Chain {
        let find = |id: &str| self.chain.iter().find(|chain| chain.id == id);
        find(id).or_else(|| find(&self.default)).expect("the usual chain is in the table")
    }
}

/// A preset for a random deadline: its mean time, and a dungeon size to suit. Each is named after a blockchain, and
/// takes that chain's mean block time.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chain {
    pub id: String,
    /// The pace's own name, which players see beside the id.
    #[serde(default)]
    pub name: String,
    pub mean_seconds: u16,
    /// The number of decimal places in the blockchain's currency. It has no effect on play.
    pub decimals: u8,
    /// The blockchain's protocol family, such as "utxo". It has no effect on play.
    pub family: String,
    /// The scheme of the blockchain's payment URIs, such as "bitcoin". It has no effect on play.
    pub uri_scheme: String,
    /// The number of dungeon levels, which replaces the ruleset's.
    pub levels: u8,
    /// The map's size in rooms, as columns and rows.
    pub rooms: [u8; 2],
}
