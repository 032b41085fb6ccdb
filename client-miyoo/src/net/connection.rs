//! One connection to a server: a non-blocking stream, the protocol's link, heartbeats and the silence timeout.

use std::io::{self, ErrorKind};

use protocol::{ClientLink, ClientMessage, LinkError, LinkEvent, SecretKey, ServerMessage};

use crate::net::transport::Stream;

const HEARTBEAT_MS: u32 = 1000;
const MAX_READS_PER_FRAME: usize = 32;

#[derive(Debug, thiserror::Error)]
pub(crate) enum TransportError {
    #[error("it closed the connection")]
    Closed,
    #[error("it does not answer")]
    TimedOut,
    #[error("{}", .0.kind())]
    Io(#[from] io::Error),
    #[error(transparent)]
    Link(#[from] LinkError),
}

pub(crate) struct Connection {
    stream: Box<dyn Stream>,
    pub link: ClientLink,
    silent_ms: u32,
    since_heartbeat_ms: u32,
    /// The first error. It is reported only after the messages before it have been read, since one of them may explain
    /// it.
    pending_error: Option<TransportError>,
}

impl Connection {
    pub fn new(stream: Box<dyn Stream>, key: SecretKey) -> Self {
        Self { stream, link: ClientLink::connect(key), silent_ms: 0, since_heartbeat_ms: 0, pending_error: None }
    }

    /// Queues a message. Does nothing before the link is open.
    pub fn send(&mut self, message: &ClientMessage) {
        if self.link.is_open()
            && let Err(error) = self.link.send(message)
        {
            self.pending_error.get_or_insert(error.into());
        }
    }

    /// Reads from the stream, sends heartbeats and checks the timeout. Silence is counted in frame time, so sleep does
    /// not count.
    pub fn receive(&mut self, elapsed_ms: u32, timeout_ms: u32) {
        self.silent_ms = self.silent_ms.saturating_add(elapsed_ms);
        self.since_heartbeat_ms += elapsed_ms;
        if self.since_heartbeat_ms >= HEARTBEAT_MS {
            self.since_heartbeat_ms = 0;
            self.send(&ClientMessage::Heartbeat);
        }
        let mut bytes = [0; 2048];
        for _ in 0..MAX_READS_PER_FRAME {
            let count = self.stream.read(&mut bytes);
            let Some(count) = self.bytes_transferred(count) else { break };
            self.silent_ms = 0;
            self.link.receive(&bytes[..count]);
        }
        if self.silent_ms > timeout_ms {
            self.pending_error.get_or_insert(TransportError::TimedOut);
        }
    }

    pub fn poll_event(&mut self) -> Result<Option<LinkEvent<ServerMessage>>, TransportError> {
        match self.link.poll()? {
            None => self.pending_error.take().map_or(Ok(None), Err),
            event => Ok(event),
        }
    }

    pub fn flush(&mut self) {
        while !self.link.outgoing().is_empty() {
            let count = self.stream.write(self.link.outgoing());
            let Some(count) = self.bytes_transferred(count) else { break };
            self.link.mark_sent(count);
        }
    }

    fn bytes_transferred(&mut self, result: io::Result<usize>) -> Option<usize> {
        match result {
            Ok(0) => _ = self.pending_error.get_or_insert(TransportError::Closed),
            Ok(count) => return Some(count),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(error) => _ = self.pending_error.get_or_insert(error.into()),
        }
        None
    }
}
