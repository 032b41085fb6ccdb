//! Why a connection ends, which decides its final message.

use protocol::{LinkError, RejectReason};

use crate::session::disconnect::Disconnect;

pub(crate) enum CloseReason {
    Disconnect(Disconnect),
    Reject(RejectReason),
    /// The connection has failed, so no final message is sent.
    Broken(String),
}

impl CloseReason {
    /// Converts an error in what the client has sent.
    pub fn of_received(error: LinkError) -> Self {
        match error {
            LinkError::TooLong(_) => Self::Reject(RejectReason::TooLong),
            LinkError::Version { .. } => Self::Broken(error.to_string()),
            _ => Self::Reject(RejectReason::Malformed),
        }
    }
}

impl From<Disconnect> for CloseReason {
    fn from(disconnect: Disconnect) -> Self {
        Self::Disconnect(disconnect)
    }
}

impl From<std::io::Error> for CloseReason {
    fn from(error: std::io::Error) -> Self {
        Self::Broken(error.to_string())
    }
}
