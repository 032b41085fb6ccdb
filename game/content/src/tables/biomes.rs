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
    pub boss: String,
    pub hazard: String,
    pub trap: String,
    pub breakable: String,
    /// The id of the enemy that may spawn in place of a chest.
    pub mimic: Option<String>,
    pub enemies: BTreeMap<String, u16>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrapDef {
    pub name: String,
    pub art: String,
    pub effect: String,
    pub sound: String,
    pub glow: Option<Light>,
    /// Whether the trap is a pressure plate. Otherwise it fires every `windup` + `rest` while a hero is near.
    #[serde(default)]
    pub pressed: bool,
    pub windup: Ticks,
    pub rest: Ticks,
    pub radius: Length,
    pub atk: u16,
    pub inflicts: Option<StatusKind>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShrineDef {
    pub name: String,
    pub art: String,
    pub glow: Light,
    pub says: String,
    /// The healing, as a percentage of maximum health. A negative value damages, but never kills.
    #[serde(default)]
    pub heals: i8,
    #[serde(default)]
    pub stats: Stats,
}
