//! Encodes one player's views as messages, with flow control on snapshots.

use game::mode::{PlayerView, ViewEncoder};
use protocol::{GameEvent, ServerMessage};
use tokio::time::Instant;

use crate::net::close_reason::CloseReason;
use crate::net::transport::Transport;

/// The maximum number of unacknowledged snapshots. At this limit the client is treated as stalled, and no more are
/// sent. When it recovers, it gets only the newest view.
const MAX_SNAPSHOTS_IN_FLIGHT: u8 = 10;

pub(super) struct ViewStream {
    encoder: ViewEncoder,
    /// The wrapping count of snapshots that the client has received on its connection. It is `None` until this stream's
    /// first snapshot, so flow control never applies to that one, nor to a mode that sends none, such as the Tower.
    acked_count: Option<u8>,
}

impl ViewStream {
    pub fn new(is_local: bool) -> Self {
        Self { encoder: if is_local { ViewEncoder::exact() } else { ViewEncoder::default() }, acked_count: None }
    }

    pub fn acknowledge(&mut self, snapshots_received: u8) {
        if let Some(acked_count) = &mut self.acked_count {
            *acked_count = snapshots_received;
        }
    }

    pub fn can_send(&self, transport: &Transport) -> bool {
        transport.link.outgoing().is_empty()
            && self
                .acked_count
                .is_none_or(|acked| transport.snapshots_sent.wrapping_sub(acked) < MAX_SNAPSHOTS_IN_FLIGHT)
    }

    pub fn send(
        &mut self,
        view: PlayerView,
        acked_input: Option<u8>,
        events: Vec<GameEvent>,
        transport: &mut Transport,
    ) -> Result<(), CloseReason> {
        let message = self.encoder.encode(view, acked_input, events);
        if matches!(message, ServerMessage::Snapshot(_)) {
            self.acked_count.get_or_insert(transport.snapshots_sent);
            transport.snapshots_sent = transport.snapshots_sent.wrapping_add(1);
        }
        transport.last_view_at = Some(Instant::now());
        transport.send([message])?;
        transport.write_now()
    }
}
