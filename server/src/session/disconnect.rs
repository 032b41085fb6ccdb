//! Why the server ends a session.

use protocol::LinkError;

use crate::store::StoreError;
use crate::store::accounts::moderation::ban_message;

/// The reason that a session ends. It displays as the text that the player is shown.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Disconnect {
    #[error("The server is stopping. Whatever you took into a run is safe.")]
    Stopping,
    #[error("The server is full, and you were idle for longest, so another player has your place.")]
    Evicted,
    #[error("This game sent the server too many messages at once.")]
    TooManyMessages,
    #[error("The server could not answer: {0}.")]
    SendFailed(LinkError),

    #[error("That login is only for the device that hosts this world.")]
    LocalKeyFromNetwork,
    #[error("This server does not have that character for this device. It may have logged you out.")]
    UnknownCharacter,
    #[error("This character is being played on another device.")]
    CharacterInUse,
    #[error("This character has logged in somewhere else.")]
    TakenOver,
    #[error("This character has been deleted. It can be brought back for a week.")]
    CharacterDeleted,

    #[error("The server's owner has disconnected you.")]
    Kicked,
    #[error("{}", ban_message(.reason))]
    Banned { reason: String },
    #[error("Your password was reset. Log in with the new one.")]
    PasswordReset,

    #[error("The world's data is damaged, and must go back to a backup. Offline, Try again does that.")]
    WorldDamaged,
    #[error("Sorry, {0}. Nothing that you were shown is lost.")]
    StoreFailed(StoreError),
}

impl Disconnect {
    /// Returns whether the client should keep trying to reconnect.
    pub fn can_retry(&self) -> bool {
        matches!(self, Self::Stopping | Self::TooManyMessages | Self::StoreFailed(_))
    }
}

/// Converts a store error, and logs it. It would otherwise appear only as a player's reason for leaving.
impl From<StoreError> for Disconnect {
    fn from(error: StoreError) -> Self {
        tracing::error!("{error}");
        match error {
            StoreError::Damaged(_) => Self::WorldDamaged,
            error => Self::StoreFailed(error),
        }
    }
}
