//! The arena's part of the session: the list of lobbies.

use protocol::{ArenaLobbyListing, ServerMessage};

use crate::net::session::{ModeState, Session, SessionParts};

/// The maximum number of players in a lobby or a match.
pub(super) const MAX_PLAYERS: usize = 8;

#[derive(Default)]
pub(super) struct ArenaState {
    lobbies: Vec<ArenaLobbyListing>,
}

impl ModeState for ArenaState {
    fn handle_message(&mut self, message: ServerMessage, _: &mut SessionParts) -> Option<ServerMessage> {
        let ServerMessage::ArenaLobbies(lobbies) = message else { return Some(message) };
        self.lobbies = lobbies;
        None
    }
}

impl Session {
    /// Returns the arena's lobbies, as last received.
    pub(super) fn arena_lobbies(&self) -> &[ArenaLobbyListing] {
        &self.mode_state::<ArenaState>().lobbies
    }
}
