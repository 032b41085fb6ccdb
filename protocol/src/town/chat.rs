//! Text chat between players.

use serde::{Deserialize, Serialize};

use crate::registry::Channel;

/// The maximum length of a chat message, in characters.
pub const MAX_CHAT_CHARS: usize = 60;

/// A chat message, as the server delivers it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatLine {
    /// The channel that it was sent on.
    pub channel: Channel,
    /// The sender's name. A line from the server itself has a name in square brackets, such as `[Server]`. A name
    /// from outside the server is `Name@Origin`, and no character's name has an `@`.
    pub speaker: String,
    /// The text: at most [`MAX_CHAT_CHARS`] characters, with no control characters.
    pub text: String,
}
