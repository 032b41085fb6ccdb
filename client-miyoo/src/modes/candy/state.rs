//! Candy Cannon's part of the session: the match, as last received.

use protocol::{CandyView, GameEvent, ServerMessage};

use crate::net::session::{ModeState, Session, SessionParts};

#[derive(Default)]
pub(super) struct CandyState {
    /// The sequence number of the last input that the server has applied.
    acked_input: Option<u8>,
}

impl ModeState for CandyState {
    fn handle_message(&mut self, message: ServerMessage, session: &mut SessionParts) -> Option<ServerMessage> {
        let ServerMessage::Candy { snapshot, acked_input, mut events } = message else { return Some(message) };
        let view = snapshot.apply(session.phase.state())?;
        match session.phase.state_mut::<CandyView>() {
            Some(shown) => *shown = view,
            None => session.start_match(view),
        }
        self.acked_input = acked_input;
        session.inbox.match_events.append(&mut events);
        None
    }
}

/// Accessors for the current Candy Cannon match.
impl Session {
    pub fn candy(&self) -> Option<&CandyView> {
        self.phase.state()
    }

    /// Returns the match, the last acknowledged input's sequence number, and the pending events, which it drains.
    pub(super) fn candy_with_events(&mut self) -> Option<(&CandyView, Option<u8>, impl Iterator<Item = GameEvent>)> {
        let acked_input = self.mode_state::<CandyState>().acked_input;
        Some((self.phase.state()?, acked_input, self.inbox.match_events.drain(..)))
    }
}
