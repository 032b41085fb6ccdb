//! The schema of `biomes.toml`, `traps.toml` and `shrines.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::spec::FileSpec;
use crate::stats::Stats;
use crate::units::{Length, Light, StatusKind, Ticks};

pub(crate) const BIOMES: FileSpec = FileSpec::new("content/biomes.toml", &["*/name|art|lore|music|breakable"]);
pub(crate) const TRAPS: FileSpec = FileSpec::new("content/traps.toml", &["*/name|art|effect|sound|glow"]);
pub(crate) const SHRINES: FileSpec = FileSpec::new("content/shrines.toml", &["*/name|art|glow|says"]);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Biome {
    pub name: String,
    pub art: String,
    pub lore: String,
    pub music: String,
    /// The id of the biome's boss in `bosses.toml`.
    pub boss: String,
    /// The id of the boss that takes the place of `boss` in half of the portal runs.
    pub second_boss: Option<String>,
    /// The id of the biome's hunter in `hunters.toml`. With none, it has the first of that file.
    pub hunter: Option<String>,
    /// The id of the trap that is placed in rooms.
    pub hazard: String,
    /// The id of the trap that is placed in corridors.
    pub trap: String,
    /// The art name of the props that heroes can break for loot.
    pub breakable: String,
    /// The id of the enemy that may spawn in place of a chest.
    pub mimic: Option<String>,
    /// The spawn weight of each enemy, by id.
    pub enemies: BTreeMap<String, u16>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrapDef {
    pub name: String,
    pub art: String,
    /// The visual effect shown when the trap strikes.
    pub effect: String,
    pub sound: String,
    pub glow: Option<Light>,
    /// Whether the trap is a pressure plate. Otherwise it fires every `windup` + `rest` while a hero is near.
    #[serde(default, rename = "pressed")]
    pub is_pressure_plate: bool,
    /// How long the trap's area is telegraphed before it strikes.
    pub windup: Ticks,
    /// The time after a strike before the next windup can begin.
    pub rest: Ticks,
    /// The radius of the area that the trap damages.
    pub radius: Length,
    /// The base damage, which the portal's `strength.attack` scales.
    pub atk: u16,
    pub inflicts: Option<StatusKind>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShrineDef {
    pub name: String,
    pub art: String,
    pub glow: Light,
    /// The message shown to the player who uses the shrine.
    #[serde(rename = "says")]
    pub message: String,
    /// The healing, as a percentage of maximum health. A negative value damages, but never kills.
    #[serde(default, rename = "heals")]
    pub heal_percent: i8,
    /// The stat bonuses that the hero keeps until the run ends.
    #[serde(default)]
    pub stats: Stats,
}
