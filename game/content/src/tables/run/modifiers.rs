//! The schema of `modifiers.toml`: the daily twists on a biome, and the vows that players choose.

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
    /// The percentage added to Crux and Aether. A modifier that has this is a vow, and is never a day's modifier.
    pub pay: Option<u16>,
    /// The number of enemy packs added to each room.
    #[serde(default)]
    pub packs: u8,
    /// The number of traps added to each room.
    #[serde(default)]
    pub traps: u8,
    /// The percentage points added to the chance that a room's first chest is a mimic.
    #[serde(default)]
    pub mimic_chance: u8,
    /// The number of curses that each hero has on arrival.
    #[serde(default)]
    pub curses: u8,
    /// The number of places taken from the bag.
    #[serde(default)]
    pub bag_penalty: u8,
    /// A multiplier for the time limit, in percent.
    #[serde(default = "default_percent")]
    pub clock: u16,
    /// A multiplier for the ambient light, in percent.
    #[serde(default = "default_percent")]
    pub light: u16,
    /// The maximum number of exits per level.
    pub exits: Option<u8>,
    /// The percentage of the clock before which the exits do not open.
    #[serde(default)]
    pub exits_open: u8,
    /// Whether the run has no boons, consumables or special rooms.
    #[serde(default, rename = "plain")]
    pub is_plain: bool,
}

impl ModifierDef {
    pub fn is_vow(&self) -> bool {
        self.pay.is_some()
    }
}
