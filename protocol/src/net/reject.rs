//! Rejection codes, with which a server closes a connection without an encrypted `Goodbye`.

/// The reason why a server rejected a connection. It is sent as one unencrypted byte, so it costs the server no
/// handshake, and a forged one cannot put arbitrary text on a player's screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the texts say it all")]
pub enum RejectReason {
    #[error("The server is full. Try again later.")]
    Full,
    #[error("Too many are connected from your address. Close one of them first.")]
    Crowded,
    #[error("Your address is connecting too often. Wait a minute.")]
    Hasty,
    #[error("Connecting took too long. Check the Wi-Fi.")]
    Slow,
    #[error("The server was sent a message that is too long.")]
    TooLong,
    #[error("The server was sent something that it could not read.")]
    Garbled,
    /// A reason from a later release.
    #[error("The server turned this game away.")]
    Unknown,
}

impl RejectReason {
    /// The reasons, indexed by wire code. The codes must never change.
    const KNOWN: [Self; 6] = [Self::Full, Self::Crowded, Self::Hasty, Self::Slow, Self::TooLong, Self::Garbled];

    pub(crate) fn code(self) -> u8 {
        Self::KNOWN.iter().position(|&known| known == self).map_or(u8::MAX, |code| code as u8)
    }

    pub(crate) fn from_code(code: u8) -> Self {
        Self::KNOWN.get(usize::from(code)).copied().unwrap_or(Self::Unknown)
    }
}
