//! The stream to a server: opens it when it is due, and moves bytes between it and a `protocol::Client`.

use std::io::{self, ErrorKind};
use std::sync::mpsc::TryRecvError;
use std::time::Duration;

use protocol::{Client, ClientError, ClientEvent, LinkError};

use super::transport::{Network, OpenedStream, PendingConnection, ServerTarget, Stream};

const MAX_READS_PER_FRAME: usize = 32;

/// The reason why an open connection has ended.
#[derive(Debug, thiserror::Error)]
pub(super) enum ConnectionError {
    #[error("it closed the connection")]
    Closed,
    #[error("it does not answer")]
    TimedOut,
    #[error("{}", .0.kind())]
    Io(#[from] io::Error),
    #[error(transparent)]
    Link(#[from] LinkError),
}

/// How an attempt to connect has ended.
pub(super) enum ConnectOutcome {
    Opened(OpenedStream),
    /// The server could not be reached, for this reason.
    Failed(String),
    /// The network dropped the attempt without a result.
    Abandoned,
}

pub(super) enum Connection {
    /// There is no stream, and the next attempt starts in `delay_ms`.
    Waiting {
        delay_ms: u32,
    },
    Opening(PendingConnection),
    Open(OpenConnection),
}

impl Connection {
    pub fn open(stream: Box<dyn Stream>) -> Self {
        Self::Open(OpenConnection { stream, age_ms: 0, pending_error: None })
    }

    /// Advances by one frame: counts down to an attempt, waits for its result, or reads into `client`. Returns the
    /// result of an attempt that has just ended.
    pub fn update(
        &mut self,
        elapsed_ms: u32,
        network: &mut dyn Network,
        target: &ServerTarget,
        client: &mut Client,
    ) -> Option<ConnectOutcome> {
        match self {
            Self::Waiting { delay_ms } if *delay_ms > elapsed_ms => *delay_ms -= elapsed_ms,
            Self::Waiting { .. } => *self = Self::Opening(network.connect(target)),
            Self::Opening(pending) => match pending.try_recv() {
                Ok(result) => return Some(result.map_or_else(ConnectOutcome::Failed, ConnectOutcome::Opened)),
                Err(TryRecvError::Disconnected) => return Some(ConnectOutcome::Abandoned),
                Err(TryRecvError::Empty) => {}
            },
            Self::Open(open) => open.read(elapsed_ms, client),
        }
        None
    }
}

pub(super) struct OpenConnection {
    stream: Box<dyn Stream>,
    pub age_ms: u32,
    /// The stream's first error. It is reported only after the messages before it have been read, since one of them may
    /// explain it.
    pending_error: Option<ConnectionError>,
}

impl OpenConnection {
    /// Returns the client's next event, or the error that has ended the connection.
    pub fn poll(&mut self, client: &mut Client) -> Result<Option<ClientEvent>, ConnectionError> {
        match client.poll() {
            Ok(None) => self.pending_error.take().map_or(Ok(None), Err),
            Ok(event) => Ok(event),
            Err(ClientError::TimedOut) => Err(self.pending_error.take().unwrap_or(ConnectionError::TimedOut)),
            Err(ClientError::Link(error)) => Err(error.into()),
        }
    }

    /// Writes as many of the client's outgoing bytes as the stream accepts.
    pub fn flush(&mut self, client: &mut Client) {
        while !client.outgoing().is_empty() {
            let result = self.stream.write(client.outgoing());
            let Some(count) = self.bytes_transferred(result) else { break };
            client.mark_sent(count);
        }
    }

    /// Passes the elapsed time and the received bytes to the client. The silence timeout runs on frame time, so time
    /// that the handheld spends asleep does not count towards it.
    fn read(&mut self, elapsed_ms: u32, client: &mut Client) {
        self.age_ms = self.age_ms.saturating_add(elapsed_ms);
        client.advance(Duration::from_millis(elapsed_ms.into()));
        let mut bytes = [0; 2048];
        for _ in 0..MAX_READS_PER_FRAME {
            let result = self.stream.read(&mut bytes);
            let Some(count) = self.bytes_transferred(result) else { break };
            client.receive(&bytes[..count]);
        }
    }

    fn bytes_transferred(&mut self, result: io::Result<usize>) -> Option<usize> {
        match result {
            Ok(0) => _ = self.pending_error.get_or_insert(ConnectionError::Closed),
            Ok(count) => return Some(count),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(error) => _ = self.pending_error.get_or_insert(error.into()),
        }
        None
    }
}
