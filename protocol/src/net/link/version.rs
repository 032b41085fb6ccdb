//! Version negotiation: the greeting frame that opens every connection.

use std::fmt;

/// The first bytes of every connection, in both directions and in every release: a frame length of 8, and a magic word.
const GREETING_PREFIX: &[u8] = b"\x08\x00BLKT";

/// The range of protocol versions that a program supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    /// The oldest supported version.
    pub oldest: u16,
    /// The newest supported version.
    pub newest: u16,
}

impl Versions {
    /// The versions that this release supports.
    pub const OURS: Self = Self { oldest: 2, newest: 2 };
    /// The range with which a client asks to download an update. No game protocol has the version 0.
    pub(crate) const DOWNLOAD: Self = Self { oldest: 0, newest: 0 };

    /// Returns the greeting frame, including its length.
    pub(crate) fn greeting(self) -> Vec<u8> {
        [GREETING_PREFIX, &self.oldest.to_le_bytes(), &self.newest.to_le_bytes()].concat()
    }

    /// Parses the payload of a greeting frame that has passed [`could_be_greeting`].
    pub(super) fn from_greeting(payload: &[u8]) -> Self {
        let word = |at: usize| u16::from_le_bytes([payload[at], payload[at + 1]]);
        Self { oldest: word(4), newest: word(6) }
    }

    /// Returns the newest version that is in both ranges, or `None` if they do not overlap.
    pub(super) fn negotiate(self, other: Self) -> Option<u16> {
        Some(self.newest.min(other.newest)).filter(|&version| version >= self.oldest.max(other.oldest))
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self { oldest, newest } if oldest == newest => write!(formatter, "{newest}"),
            Self { oldest, newest } => write!(formatter, "{oldest} to {newest}"),
        }
    }
}

/// Returns whether a connection's first bytes, however few, match the start of a greeting.
pub(super) fn could_be_greeting(bytes: &[u8]) -> bool {
    bytes.iter().zip(GREETING_PREFIX).all(|(byte, expected)| byte == expected)
}
