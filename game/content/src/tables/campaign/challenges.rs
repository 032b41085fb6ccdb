//! The schema of `challenges.toml`: when vows and the daily run open, and the daily run's rules.

use protocol::Rarity;
use serde::Deserialize;

use super::rewards::Reward;
use crate::spec::FileSpec;

pub(crate) const CHALLENGES: FileSpec = FileSpec::new("content/challenges.toml", &["after", "daily/reward"]);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Challenges {
    /// The id of the quest that opens vows and the daily run. With none, they are open from the start.
    pub after: Option<String>,
    pub daily: DailyRules,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DailyRules {
    /// The id of the portal whose dungeon is played, under its first ruleset.
    pub portal: String,
    /// The level, the rarity of the gear, and the potions of the hero that everyone is lent.
    pub level: u8,
    pub gear: Rarity,
    pub potions: u8,
    /// The number of vows that are drawn for the day.
    pub vows: u8,
    /// The points for a kill. Each Crux of loot is one more.
    pub kill_points: u16,
    /// The percentage of its points that a hero keeps if it does not extract.
    pub death_percent: u8,
    /// The reward for a character's first extraction of the day.
    pub reward: Reward,
}
