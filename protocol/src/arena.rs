//! The arena outside its matches: lobbies and results. Also what a dungeon adds when it is a contest.

use serde::{Deserialize, Serialize};

use crate::card::CharacterCard;
use crate::geometry::Tile;

/// A setting of a lobby.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dial {
    /// What it sets.
    pub label: String,
    /// What it is set to.
    pub value: String,
}

/// A lobby, as its members see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TentCard {
    /// The emblem of its game.
    pub art: String,
    /// How that is won.
    pub blurb: String,
    /// The first is the game.
    pub dials: Vec<Dial>,
    /// The host first. Each comes with whether they are here, and so would play if it started now.
    pub members: Vec<(CharacterCard, bool)>,
    /// How many bots would join them.
    pub bots: u8,
    /// Why it cannot start.
    pub barred: Option<String>,
}

/// A lobby, as it is listed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TentListing {
    /// For [`ArenaOrder::Join`].
    pub host: String,
    /// The name of its game.
    pub game: String,
    /// How many people are in it.
    pub people: u8,
    /// Whether they are in a match, so that a newcomer would wait for the next.
    pub is_playing: bool,
}

/// Something done about a lobby.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArenaOrder {
    /// Answered by [`crate::ServerMessage::Tents`].
    Browse,
    /// Opens a lobby, and hosts it.
    Host,
    /// Joins the lobby that this player is in.
    Join(String),
    /// Leaves.
    Leave,
    /// The host moves one of [`TentCard::dials`] to its next value, or with `false` to the one before.
    Turn(u8, bool),
    /// The host puts someone out.
    Expel(String),
    /// The host starts a match.
    Start,
}

/// How an arena match ended for one player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Podium {
    /// The name of the game.
    pub game: String,
    /// Such as "2nd of 8".
    pub heading: String,
    /// Whether the player won.
    pub is_won: bool,
    /// From the top: each place, name and score. For a player who left early, it is as of then.
    pub rows: Vec<(u8, String, String)>,
}

/// How a dungeon contest is won.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Victory {
    /// By the first team to extract.
    Exit,
    /// By the last team standing.
    Survival,
    /// By the most points at the deadline.
    Score,
    /// By everyone, when the boss falls.
    Boss,
    /// By carrying out the treasure of the deepest level.
    Treasure,
}

/// What stays the same about a dungeon contest.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContestCard {
    /// How it is won.
    pub victory: Victory,
    /// The same, in a few words.
    pub aim: String,
    /// How many levels it has.
    pub levels: u8,
    /// Whether a hero who falls gets up unaided.
    pub recovers: bool,
    /// Before this tick no hero can hurt another.
    pub truce_ends: u32,
}

/// A hero's standing in a dungeon contest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContestStatus {
    /// Its team's place, and how many teams are still in.
    pub place: (u8, u8),
    /// Its team's points, and the most that any other has.
    pub points: (u32, u32),
    /// Where to head, if that is known.
    pub goal: Option<Tile>,
    /// Further than this many tiles from the goal, the dark hurts.
    pub ring: Option<u8>,
    /// Whether it carries the treasure.
    pub has_treasure: bool,
}
