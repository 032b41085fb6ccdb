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
    /// The art name of each seat's player.
    pub looks: [String; 8],
    /// The Crux paid for each finishing place, from first, in a 180-second match. Other lengths pay in proportion.
    pub pay: Vec<u16>,
    /// The length of a match.
    pub seconds: Choices,
    /// The interval between the cannon's volleys.
    pub volley_seconds: Choices,
    /// The number of shots per volley.
    pub shots: Choices,
    /// The time that a player takes to move one cell.
    pub step: Ticks,
    /// How long a player stays trapped in candy.
    pub trap: Ticks,
    /// How long a shot is telegraphed before it lands.
    pub flight: Ticks,
    /// The weights of aiming near a player, at a bottleneck on a player's route, at a free cell, and at any cell.
    #[serde(rename = "aims")]
    pub aim_weights: [u16; 4],
    /// The number of cells that the cannon leaves each untrapped player to walk on.
    #[serde(rename = "open_ground")]
    pub min_open_cells: u8,
    /// The period at the end of a match in which the cannon ignores `min_open_cells`.
    #[serde(rename = "merciless")]
    pub final_period: Ticks,
    pub points: CandyPoints,
    pub tiles: TileRules,
    /// The rules for a smack, which is an attack that pushes and stuns an adjacent player.
    pub smack: SmackRules,
    /// The rules for the Cleanser, which is a power-up that lets a player walk through candy and clear it.
    pub cleanser: CleanserRules,
    /// The match's phases, in order. Each lasts an equal share of the match.
    pub phase: Vec<CandyPhase>,
}

impl CandyRules {
    /// Candy Cannon's game id. Every other arena game's id is that of a ruleset.
    pub const ID: &str = "candy";
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CandyPoints {
    /// The points for collecting one sweet.
    pub tile: u16,
    /// The bonus points for completing a pattern, which is the nine colours of sweet that a player must collect.
    pub pattern: u16,
}

/// The rules for spawning the sweets that players collect, which the content calls tiles.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TileRules {
    /// The base limit on the number of sweets on the board, before `limit_per_player` is added.
    #[serde(rename = "least")]
    pub base_limit: u8,
    /// The amount that each player adds to the limit on sweets.
    #[serde(rename = "a_player")]
    pub limit_per_player: u8,
    /// The maximum number of sweets on the board, for any number of players.
    #[serde(rename = "most")]
    pub max_limit: u8,
    /// The period in which one sweet spawns per player, while the board is below its limit.
    #[serde(rename = "every")]
    pub spawn_period: Ticks,
    /// The minimum number of reachable cells per sweet. No sweet spawns for a player whose area would have fewer.
    #[serde(rename = "crowding")]
    pub min_cells_per_sweet: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SmackRules {
    /// The cooldown, counted from when a player charges a smack or clashes.
    #[serde(rename = "refill")]
    pub cooldown: Ticks,
    /// How long a smack stays charged before it expires unused.
    pub charge: Ticks,
    /// The delay before a charged smack can hit. Adjacent players who charge within it of each other are both stunned.
    pub clash: Ticks,
    pub stun: Ticks,
    /// The maximum distance that the victim is pushed, in cells.
    pub push: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CleanserRules {
    /// The number of patterns that a player must complete to earn each Cleanser.
    #[serde(rename = "every")]
    pub patterns_needed: u8,
    /// The number of steps that a Cleanser lasts for.
    pub steps: u8,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CandyPhase {
    pub name: String,
    /// The weights of shots that cover 1x1, 1x2 (in either orientation) and 2x2 cells.
    pub sizes: [u16; 3],
}
