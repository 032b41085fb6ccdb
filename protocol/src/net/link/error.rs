//! `LinkError`: why a link failed.

use super::version::Versions;
use crate::net::codec::Malformed;
use crate::net::reject::RejectReason;

/// An error on a link.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// The peer is not a Blackthorn program.
    #[error("the other end is not Blackthorn")]
    WrongProtocol,
    /// The two ends have no protocol version in common.
    #[error("the other end speaks protocol {theirs}, and this one speaks {ours}")]
    Version {
        /// The versions that this end supports.
        ours: Versions,
        /// The versions that the peer supports.
        theirs: Versions,
    },
    /// A frame was damaged or forged.
    #[error("a frame could not be decrypted")]
    Tampered,
    /// A message did not parse.
    #[error(transparent)]
    Malformed(#[from] Malformed),
    /// A message or frame of this many bytes is over the limit for its direction.
    #[error("a message of {0} bytes is too long")]
    TooLong(usize),
    /// The link is not open: its handshake has not finished, or it has failed.
    #[error("the connection is not open")]
    NotOpen,
    /// The server rejected the connection, for this reason.
    #[error(transparent)]
    Rejected(RejectReason),
}

impl From<snow::Error> for LinkError {
    fn from(_: snow::Error) -> Self {
        Self::Tampered
    }
}
