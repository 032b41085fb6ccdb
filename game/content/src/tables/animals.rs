//! The schema of `animals.toml`, and of the rules for keeping animals.

use serde::Deserialize;

use crate::spec::FileSpec;
use crate::stats::Stats;

pub(crate) const ANIMALS: FileSpec = FileSpec::new("content/animals.toml", &["*/name|art|blurb"]);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AnimalDef {
    pub name: String,
    pub art: String,
    pub blurb: String,
    pub stats: Stats,
    pub weight: u16,
}

/// The rules for keeping and training animals. Arrays of five are indexed by rarity.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StableRules {
    pub starters: [String; 3],
    pub stalls: u8,
    pub strength: [u16; 5],
    pub top_level: [u8; 5],
    pub a_level: u8,
    pub a_weapon_point: u8,
    pub training: [u16; 2],
    pub release: [u16; 5],
}
