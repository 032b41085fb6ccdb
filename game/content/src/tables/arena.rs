//! The schema of a ruleset's `arena` table.

use protocol::WinCondition;
use serde::Deserialize;

use crate::units::{EnemyScaling, RollRange, Ticks};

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
