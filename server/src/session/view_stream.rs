//! Encodes one connection's views as messages, with flow control on snapshots.

use game::mode::ViewEncoder;
use protocol::ServerMessage;

use crate::instance::player_channel::ViewUpdate;

/// The maximum number of unacknowledged snapshots. At this limit the client is treated as stalled, and no more are
/// sent. When it recovers, it gets only the newest view.
const MAX_SNAPSHOTS_IN_FLIGHT: u8 = 10;

#[derive(Default)]
pub(super) struct ViewStream {
    encoder: ViewEncoder,
    /// Whether a snapshot has been sent in this phase. Flow control applies only after that, so it never applies to a
    /// mode that sends no snapshots, such as the Tower.
    has_sent_snapshot: bool,
    /// The wrapping count of snapshots sent on this connection.
    sent_count: u8,
    /// The wrapping count of snapshots that the client has received.
    acked_count: u8,
}

impl ViewStream {
    /// Resets the stream for a new phase. The phase's first view is then sent whole, not as a delta, and without
    /// waiting for earlier snapshots to be acknowledged.
    pub fn restart(&mut self) {
        self.encoder = ViewEncoder::default();
        self.has_sent_snapshot = false;
    }

    pub fn acknowledge(&mut self, snapshots_received: u8) {
        if self.has_sent_snapshot {
            self.acked_count = snapshots_received;
        }
    }

    pub fn can_send(&self) -> bool {
        !self.has_sent_snapshot || self.sent_count.wrapping_sub(self.acked_count) < MAX_SNAPSHOTS_IN_FLIGHT
    }

    pub fn encode(&mut self, ViewUpdate { view, acked_input, events }: ViewUpdate) -> ServerMessage {
        let message = self.encoder.encode(view, acked_input, events);
        if matches!(message, ServerMessage::Snapshot(_)) {
            self.has_sent_snapshot = true;
            self.sent_count = self.sent_count.wrapping_add(1);
        }
        message
    }
}
