//! The schema of `animals.toml`, and of the rules for keeping animals.

use serde::Deserialize;

use super::moves::MoveDef;
use crate::spec::FileSpec;
use crate::stats::Stats;

pub(crate) const ANIMALS: FileSpec =
    FileSpec::new("content/animals.toml", &["*/name|art|blurb", "*/move/name|icon|effect|sound"]);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AnimalDef {
    pub name: String,
    pub art: String,
    pub blurb: String,
    /// The stats of a common animal at level 1.
    pub stats: Stats,
    /// The relative chance that a random animal is of this species. With 0, the species comes only from crates.
    pub weight: u16,
    /// The move that the animal uses while it leads.
    #[serde(rename = "move")]
    pub lead_move: Option<MoveDef>,
}

/// The rules for keeping and training animals. Arrays of five are indexed by rarity.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StableRules {
    /// The ids of the species that a new character is given as its team.
    pub starters: [String; 3],
    /// The number of animals at which a character's stable is full, so that it cannot open crates.
    #[serde(rename = "stalls")]
    pub capacity: u8,
    /// The multiplier for a species' HP, ATK and DEF at each rarity, in percent.
    #[serde(rename = "strength")]
    pub stat_percent: [u16; 5],
    /// The maximum level that an animal can be trained to.
    #[serde(rename = "top_level")]
    pub max_level: [u8; 5],
    /// The HP and ATK that an animal gains per level, as a percentage of its values at level 1.
    #[serde(rename = "a_level")]
    pub percent_per_level: u8,
    /// The percentage added to an animal's ATK for each point of its weapon's ATK.
    #[serde(rename = "a_weapon_point")]
    pub percent_per_weapon_point: u8,
    /// The cost in tokens of training one level: `[base, per current level squared]`.
    #[serde(rename = "training")]
    pub training_cost: [u16; 2],
    /// The tokens paid for releasing an animal.
    #[serde(rename = "release")]
    pub release_tokens: [u16; 5],
}
