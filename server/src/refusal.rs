//! Why the server refuses what a player or an admin asks for. Each error displays as the text that they are shown.

use std::fmt::Display;

use protocol::{MAX_CHAT_CHARS, NoticeKind, Password, ServerMessage};

use crate::store::StoreError;

/// A refusal that is decided outside the store, and outside any one mode.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    // Accounts.
    #[error("That can only be done in town.")]
    OnlyInTown,
    #[error("Leave the town first.")]
    OnlyAtCharacterSelect,
    #[error("Too many accounts have been opened from your address. Try again in a few minutes.")]
    TooManyAccounts,
    #[error("Too many passwords have come from your address. Wait a minute.")]
    TooManyPasswords,
    #[error("That account's password has been tried too often. Wait a minute.")]
    TooManyLoginAttempts,
    #[error("No account here has that name and password.")]
    WrongCredentials,
    #[error("A password has {min} to {max} letters.", min = Password::LENGTH.start(), max = Password::LENGTH.end())]
    PasswordLength,

    // Chat.
    #[error("A line has 1 to {max} letters.", max = MAX_CHAT_CHARS)]
    ChatLength,
    #[error("A line cannot hold control characters.")]
    ChatControlCharacters,
    #[error("Not so fast. Try again in a moment.")]
    ChatRateLimited,
    #[error("The server's owner has muted you for {minutes} min.")]
    Muted { minutes: u64 },

    // Outside services.
    #[error("This server has nothing for sale.")]
    NothingForSale,
    #[error("This server has no World channel.")]
    NoWorldChannel,
    #[error("The World channel is busy, so only this server saw your line.")]
    WorldBusy,
    #[error("No relay is connected, so only this server saw your line.")]
    WorldUnreachable,
    #[error("A relay refused your line: {reason}")]
    RelayRefused { reason: String },
    #[error("That key has not posted your code.")]
    KeyNotProved,

    // Parties.
    #[error("Nobody of that name is playing.")]
    NoSuchPlayer,
    #[error("Only the party's leader can do that.")]
    NotPartyLeader,
    #[error("They are not in your party.")]
    NotInParty,
    #[error("You are together already.")]
    AlreadyInParty,
    #[error("The party is full.")]
    PartyFull,
    #[error("That invitation has lapsed.")]
    InvitationExpired,
    #[error("You can only give to someone in your party.")]
    GiftOutsideParty,

    // Matchmaking.
    #[error("This server has no such run.")]
    NoSuchRun,
    #[error("Your party is waiting for another run. Join them, or leave the party.")]
    PartyInOtherQueue,
    #[error("Your party is too large for that run.")]
    PartyTooLarge,
    #[error("This server has no bot rivals, so there would be nobody to fight. Go with other players.")]
    NoRivals,
    #[error("Too many runs have been started from your address. Try again in a moment.")]
    TooManyRuns,
    #[error("The server is full. Try again in a moment.")]
    ServerFull,

    // Admin commands.
    #[error("{name} is not playing")]
    NotPlaying { name: String },
    #[error("invoice {id} has no address: {cause}")]
    InvoiceNotOpened { id: i64, cause: String },
}

/// Why a request that needs the store has failed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum RequestError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl RequestError {
    /// Returns whether the rules forbid the request, as opposed to something having gone wrong.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Store(StoreError::Refused(_)))
    }
}

/// Wraps a refusal in a notice to the player. It is for messages other than a `Request`, which has its own answer.
pub(crate) fn refusal_notice(refusal: impl Display) -> ServerMessage {
    ServerMessage::Notice { text: refusal.to_string(), kind: NoticeKind::Refusal }
}
