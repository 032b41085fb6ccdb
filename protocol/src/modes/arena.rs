//! The arena's lobbies, and the client actions that change them.

use serde::{Deserialize, Serialize};

use crate::progression::character::CharacterCard;

/// One setting of an arena lobby, as display text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LobbySetting {
    /// The setting's name.
    pub label: String,
    /// The setting's current value.
    pub value: String,
}

/// A member of an arena lobby.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LobbyMember {
    /// The member's character.
    pub character: CharacterCard,
    /// Whether the member is in town, and so would play if the match started now.
    pub is_in_town: bool,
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
    /// The members, host first.
    pub members: Vec<LobbyMember>,
    /// The number of bots that would fill the match.
    pub bot_count: u8,
    /// The reason why the match cannot start, if any.
    pub blocker: Option<String>,
}

/// One of the arena's games, for its menu.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ArenaGameCard {
    /// The id for [`ArenaOrder::ChooseGame`].
    pub id: String,
    /// The game's display name.
    pub name: String,
    /// The art name of the game's picture.
    pub art: String,
    /// A description of how the game is won.
    pub blurb: String,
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
    /// Whether the host is out of town, normally in a match, so that a new member would have to wait.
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
    /// Host only: steps a setting to its next or previous value.
    CycleSetting {
        /// The setting's index in [`ArenaLobby::settings`].
        index: u8,
        /// `true` for the next value, `false` for the previous one.
        forwards: bool,
    },
    /// Host only: removes the named member.
    Kick(String),
    /// Host only: starts a match.
    Start,
    /// Host only: switches the lobby to the game with this [`ArenaGameCard::id`]. An unknown id is ignored.
    ChooseGame(String),
}
