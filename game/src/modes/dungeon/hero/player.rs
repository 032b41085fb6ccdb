//! `Player`: who controls a hero, and the state of their connection and menus.

use protocol::Ping;

use crate::modes::dungeon::world::digest_fields;
use crate::progression::character::CharacterSetup;

#[derive(Debug)]
pub(crate) struct Player {
    pub name: String,
    pub is_bot: bool,
    /// Whether this is a bot on a team with human players. Such a bot leaves all loot to them.
    pub is_ally_bot: bool,
    pub disconnected_since: Option<u32>,
    /// Whether the player counts as having quit: they chose to give up, or they were disconnected when their living
    /// hero's run ended other than by extraction.
    pub has_given_up: bool,
    /// Whether the player has the list of nearby loot open.
    pub is_searching: bool,
    pub ping: Option<LastPing>,
}

/// A player's most recent ping. It stays on the level where it was made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LastPing {
    pub ping: Ping,
    pub depth: u8,
    pub since: u32,
}

digest_fields!(Player { is_bot, is_ally_bot, disconnected_since, has_given_up, is_searching, ping } except { name });
digest_fields!(LastPing { depth, since } except { ping });

impl Player {
    /// Creates a player. A human counts as disconnected until the server reports the connection.
    pub fn new(character: &CharacterSetup) -> Self {
        Self {
            name: character.name.clone(),
            is_bot: character.bot,
            is_ally_bot: false,
            disconnected_since: (!character.bot).then_some(0),
            has_given_up: false,
            is_searching: false,
            ping: None,
        }
    }
}
