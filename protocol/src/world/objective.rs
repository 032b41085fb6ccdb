//! The objective of a dungeon that is played as a contest: its rules, and a hero's standing.

use serde::{Deserialize, Serialize};

use crate::world::geometry::Tile;

/// The win condition of a dungeon contest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WinCondition {
    /// The first team to extract wins.
    Exit,
    /// The last team standing wins.
    Survival,
    /// The team with the most points at the deadline wins.
    Score,
    /// Everyone wins when the boss dies.
    Boss,
    /// The team that extracts with the deepest level's treasure wins.
    Treasure,
}

/// The fixed rules of a dungeon contest, which is an arena match played in a dungeon.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContestCard {
    /// How the contest is won.
    pub win_condition: WinCondition,
    /// The win condition as a short display text.
    pub objective: String,
    /// The number of dungeon levels.
    pub levels: u8,
    /// Whether a downed hero revives without help.
    pub self_revives: bool,
    /// The tick before which heroes cannot damage each other.
    pub truce_end_tick: u32,
}

/// A hero's current standing in a dungeon contest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContestStatus {
    /// The team's rank, from 1.
    pub place: u8,
    /// The number of teams remaining.
    pub teams_left: u8,
    /// The team's points.
    pub points: u32,
    /// The highest points of any other team.
    pub best_rival_points: u32,
    /// The objective's tile, if it is known.
    pub goal: Option<Tile>,
    /// The radius of the safe ring around the goal, in tiles. Heroes outside it take damage.
    pub ring_radius: Option<u8>,
    /// Whether the hero carries the treasure.
    pub has_treasure: bool,
}
