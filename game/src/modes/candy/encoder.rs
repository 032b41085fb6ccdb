//! Encodes one player's views of a Candy Cannon match as messages.

use protocol::{CandySnapshot, CandyView, GameEvent, ServerMessage};

/// Sends each view as a delta from the last.
#[derive(Default)]
pub(crate) struct CandyEncoder {
    baseline: Option<CandyView>,
}

impl CandyEncoder {
    pub fn encode(&mut self, view: CandyView, acked_input: Option<u8>, events: Vec<GameEvent>) -> ServerMessage {
        let snapshot = CandySnapshot::new(self.baseline.as_ref(), &view);
        self.baseline = Some(view);
        ServerMessage::Candy { snapshot, acked_input, events: events.into() }
    }
}
