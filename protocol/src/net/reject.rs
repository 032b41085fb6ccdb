//! Rejection codes, with which a server closes a connection without an encrypted `Goodbye`.

use strum::FromRepr;

/// The reason why a server rejected a connection. It is sent as one unencrypted byte, so it costs the server no
/// handshake, and a forged one cannot put arbitrary text on a player's screen. The codes must never change, because
/// clients of other releases read them too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, FromRepr)]
#[repr(u8)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's error text documents it")]
pub enum RejectReason {
    #[error("The server is full. Try again later.")]
    Full = 0,
    #[error("Too many connections from your address. Close one of them first.")]
    TooManyFromAddress = 1,
    #[error("Your address is connecting too often. Wait a minute.")]
    RateLimited = 2,
    #[error("Connecting took too long. Check the Wi-Fi.")]
    HandshakeTimeout = 3,
    #[error("The server was sent a message that is too long.")]
    TooLong = 4,
    #[error("The server was sent something that it could not read.")]
    Malformed = 5,
    #[error("The server has no update to offer.")]
    NoUpdate = 6,
    /// A reason from a later release.
    #[error("The server refused the connection.")]
    Unknown = u8::MAX,
}

impl RejectReason {
    pub(crate) fn code(self) -> u8 {
        self as u8
    }

    pub(crate) fn from_code(code: u8) -> Self {
        Self::from_repr(code).unwrap_or(Self::Unknown)
    }
}
