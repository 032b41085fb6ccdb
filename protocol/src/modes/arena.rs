//! Arena messages: lobbies, match results, and the extra state of a dungeon contest.

use serde::{Deserialize, Serialize};

use crate::town::cards::CharacterCard;
use crate::world::geometry::Tile;

/// One setting of an arena lobby, as display text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LobbySetting {
    /// The setting's name.
    pub label: String,
    /// The setting's current value.
    pub value: String,
}

/// An arena lobby, as its members see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArenaLobby {
    /// The art name of the selected game's emblem.
    pub art: String,
    /// A description of how the game is won.
    pub blurb: String,
    /// The lobby's settings. The first selects the game.
    pub settings: Vec<LobbySetting>,
    /// The members, host first. The flag is true if the member is present, and so would play if the match started now.
    pub members: Vec<(CharacterCard, bool)>,
    /// The number of bots that would fill the match.
    pub bots: u8,
    /// The reason why the match cannot start, if any.
    pub blocker: Option<String>,
}

/// One row of the lobby browser.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArenaLobbyListing {
    /// The host's name, for [`ArenaOrder::Join`].
    pub host: String,
    /// The name of the selected game.
    pub game: String,
    /// The number of players in the lobby.
    pub player_count: u8,
    /// Whether a match is in progress, so that a new member would wait for the next one.
    pub is_playing: bool,
}

/// A client's action on an arena lobby.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArenaOrder {
    /// Lists the lobbies. Answered by [`crate::ServerMessage::ArenaLobbies`].
    Browse,
    /// Creates a lobby, with the sender as its host.
    Host,
    /// Joins the lobby that the named player is in.
    Join(String),
    /// Leaves the lobby.
    Leave,
    /// Host only: steps the setting at this index of [`ArenaLobby::settings`] forwards (`true`) or backwards (`false`).
    CycleSetting(u8, bool),
    /// Host only: removes the named member.
    Kick(String),
    /// Host only: starts a match.
    Start,
}

/// The final scoreboard of an arena match, for one player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Podium {
    /// The name of the game.
    pub game: String,
    /// The player's result, such as "2nd of 8".
    pub heading: String,
    /// Whether the player won.
    pub is_won: bool,
    /// Each row's place, name and score, best first. A player who left early gets the rows as they were at that time.
    pub rows: Vec<(u8, String, String)>,
}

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

/// The fixed rules of a dungeon contest.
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
    /// The team's place, and the number of teams remaining.
    pub place: (u8, u8),
    /// The team's points, and the highest points of any other team.
    pub points: (u32, u32),
    /// The objective's tile, if it is known.
    pub goal: Option<Tile>,
    /// The radius of the safe ring around the goal, in tiles. Heroes outside it take damage.
    pub ring_radius: Option<u8>,
    /// Whether the hero carries the treasure.
    pub has_treasure: bool,
}
