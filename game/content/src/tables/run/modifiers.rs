//! The schema of `modifiers.toml`: the daily twists on a biome.

use serde::Deserialize;

use crate::spec::FileSpec;
use crate::stats::Stats;
use crate::tables::defaults::default_percent;
use crate::units::EnemyScaling;

pub(crate) const MODIFIERS: FileSpec = FileSpec::new("content/modifiers.toml", &["*/name|text"]);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModifierDef {
    pub name: String,
    pub text: String,
    /// The stats that every hero gains.
    #[serde(default)]
    pub stats: Stats,
    /// A further multiplier for the portal's `strength`.
    pub strength: Option<EnemyScaling>,
    /// A further multiplier for the portal's `riches`, in percent.
    #[serde(default = "default_percent")]
    pub riches: u16,
    /// The number of tiers added to the portal's `luck`.
    #[serde(default)]
    pub luck: u8,
    /// The percentage points added to the portal's `elite_chance`.
    #[serde(default)]
    pub elite_chance: u8,
    /// The number of special rooms added to each level.
    #[serde(default)]
    pub special_rooms: u8,
    /// The number of boons that each hero chooses on arrival.
    #[serde(default)]
    pub boons: u8,
    /// The percentage points of the clock by which the first two stages of the collapse come sooner.
    #[serde(default)]
    pub hurry: u8,
}
