//! `ModeState`: the part of a session that belongs to one game mode, and handles that mode's messages.

use std::any::Any;

use protocol::ServerMessage;

use super::inbox::Inbox;
use super::phase::Phase;
use super::seed_audit::SeedAudit;

/// The parts of the session that a mode's messages may change.
pub(crate) struct SessionParts<'a> {
    pub phase: &'a mut Phase,
    pub inbox: &'a mut Inbox,
    pub seed_audit: &'a mut SeedAudit,
}

impl SessionParts<'_> {
    /// Enters [`Phase::Match`] with a mode's `state`, and drops any events that the previous match left unshown.
    pub fn start_match(&mut self, state: impl Any) {
        *self.phase = Phase::Match(Box::new(state));
        self.inbox.match_events.clear();
    }
}

/// The state that one game mode keeps for the length of a session.
pub(crate) trait ModeState: Any {
    /// Handles a message that belongs to this mode. Returns any other message, for the next mode.
    fn handle_message(&mut self, message: ServerMessage, session: &mut SessionParts) -> Option<ServerMessage>;

    fn advance(&mut self, _elapsed_ms: u32) {}

    /// Forgets what belongs to the character, when the player returns to character selection.
    fn forget_character(&mut self) {}
}

/// Creates every mode's state for a new session.
pub(crate) type NewModeStates = fn() -> Vec<Box<dyn ModeState>>;
