//! The arena's part of the session: the lists of games and lobbies.

use protocol::{ArenaGameCard, ArenaLobbyListing, ServerMessage};

use crate::net::session::{ModeState, Session, SessionParts};

/// The maximum number of players in a lobby or a match.
pub(super) const MAX_PLAYERS: usize = 8;

#[derive(Default)]
pub(super) struct ArenaState {
    games: Vec<ArenaGameCard>,
    lobbies: Vec<ArenaLobbyListing>,
}

impl ModeState for ArenaState {
    fn handle_message(&mut self, message: ServerMessage, _: &mut SessionParts) -> Option<ServerMessage> {
        let ServerMessage::ArenaLobbies { games, lobbies } = message else { return Some(message) };
        *self = Self { games, lobbies };
        None
    }
}

impl Session {
    pub(super) fn arena_games(&self) -> &[ArenaGameCard] {
        &self.mode_state::<ArenaState>().games
    }

    /// Returns the arena's lobbies, as last received.
    pub(super) fn arena_lobbies(&self) -> &[ArenaLobbyListing] {
        &self.mode_state::<ArenaState>().lobbies
    }
}
