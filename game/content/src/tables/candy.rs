//! The schema of `candy.toml`.

use serde::Deserialize;

use super::arena::Choices;
use crate::spec::FileSpec;
use crate::units::Ticks;

pub(crate) const CANDY: FileSpec = FileSpec::new("content/candy.toml", &["name|art|blurb|music|looks", "phase/name"]);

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
    /// The number of cells that the cannon leaves each untrapped player to walk on.
    pub open_ground: u8,
    /// The period at the end of a match in which the cannon ignores `open_ground`.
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

/// The rules for spawning the sweets that players collect, which the content calls tiles.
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
