//! One connection to a server: a non-blocking stream, the protocol's link, heartbeats and the silence timeout.

use std::io::{self, ErrorKind};

use protocol::{ClientLink, ClientMessage, LinkError, LinkEvent, SecretKey, ServerMessage};

use crate::network::Stream;

const HEARTBEAT_MS: u32 = 1000;
const READS_A_FRAME: usize = 32;

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("it closed the connection")]
    Closed,
    #[error("it does not answer")]
    Silent,
    #[error("{}", .0.kind())]
    Io(#[from] io::Error),
    #[error(transparent)]
    Link(#[from] LinkError),
}

pub(super) struct Wire {
    stream: Box<dyn Stream>,
    pub link: ClientLink,
    silent_ms: u32,
    since_heartbeat_ms: u32,
    /// The first error. It is reported only after the messages before it have been read, since one of them may explain
    /// it.
    fault: Option<Fault>,
}

impl Wire {
    pub fn new(stream: Box<dyn Stream>, key: SecretKey) -> Self {
        Self { stream, link: ClientLink::connect(key), silent_ms: 0, since_heartbeat_ms: 0, fault: None }
    }

    /// Queues a message. Does nothing before the link is open.
    pub fn send(&mut self, message: &ClientMessage) {
        if self.link.is_open()
            && let Err(error) = self.link.send(message)
        {
            self.fault.get_or_insert(error.into());
        }
    }

    /// Reads from the stream, sends heartbeats and checks the timeout. Silence is counted in frame time, so sleep does
    /// not count.
    pub fn receive(&mut self, elapsed_ms: u32, patience_ms: u32) {
        self.silent_ms = self.silent_ms.saturating_add(elapsed_ms);
        self.since_heartbeat_ms += elapsed_ms;
        if self.since_heartbeat_ms >= HEARTBEAT_MS {
            self.since_heartbeat_ms = 0;
            self.send(&ClientMessage::Heartbeat);
        }
        let mut bytes = [0; 2048];
        for _ in 0..READS_A_FRAME {
            let count = self.stream.read(&mut bytes);
            let Some(count) = self.progress(count) else { break };
            self.silent_ms = 0;
            self.link.receive(&bytes[..count]);
        }
        if self.silent_ms > patience_ms {
            self.fault.get_or_insert(Fault::Silent);
        }
    }

    pub fn next(&mut self) -> Result<Option<LinkEvent<ServerMessage>>, Fault> {
        match self.link.poll()? {
            None => self.fault.take().map_or(Ok(None), Err),
            event => Ok(event),
        }
    }

    pub fn flush(&mut self) {
        while !self.link.outgoing().is_empty() {
            let count = self.stream.write(self.link.outgoing());
            let Some(count) = self.progress(count) else { break };
            self.link.sent(count);
        }
    }

    fn progress(&mut self, result: io::Result<usize>) -> Option<usize> {
        match result {
            Ok(0) => _ = self.fault.get_or_insert(Fault::Closed),
            Ok(count) => return Some(count),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(error) => _ = self.fault.get_or_insert(error.into()),
        }
        None
    }
}
