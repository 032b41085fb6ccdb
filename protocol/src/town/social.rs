//! Social messages: parties, matchmaking queues and chat. Players are identified by name, which is unique on a server.

use serde::{Deserialize, Serialize};

use crate::modes::arena::ArenaLobby;
use crate::town::cards::{CharacterCard, CharacterId, RunChoice};

/// The maximum length of a chat message, in characters.
pub const MAX_CHAT_CHARS: usize = 60;

/// The matchmaking queue that a player, or a member of their party, is in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueueCard {
    /// The kind of run that the queue is for.
    pub choice: RunChoice,
    /// Whether this player has joined the queue. If not, their party is waiting for them.
    pub joined: bool,
    /// Identifies one prompt to join the party in a queue, so that the client shows it once. It changes when a member
    /// joins a queue in which no other member is waiting.
    pub prompt_id: u32,
    /// The queued players, each with the seconds that they have waited.
    pub waiting: Vec<(CharacterCard, u16)>,
    /// The maximum number of players in one run.
    pub seats: u8,
    /// The time until the run starts with the players who have joined.
    pub starts_in_secs: Option<u16>,
    /// The reason why the run cannot start, if any.
    pub blocker: Option<String>,
}

/// A player's party, invitations, queue and arena lobby.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SocialState {
    /// The party's members, leader first. Empty if the player has no party.
    pub party: Vec<CharacterCard>,
    /// The members who are disconnected.
    pub away: Vec<CharacterId>,
    /// Whether the party has asked to be split among rival teams.
    pub sparring: bool,
    /// The players who have invited this one to a party.
    pub invitations: Vec<CharacterCard>,
    /// The queue that this player or their party is in.
    pub queue: Option<QueueCard>,
    /// The arena lobby that this player is in.
    pub lobby: Option<ArenaLobby>,
}

/// A client's action on a party.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PartyOrder {
    /// Invites the named player.
    Invite(String),
    /// Accepts the named player's invitation.
    Accept(String),
    /// Declines the named player's invitation.
    Decline(String),
    /// Leaves the party.
    Leave,
    /// Leader only: removes the named member.
    Kick(String),
    /// Leader only: sets [`SocialState::sparring`].
    Spar(bool),
    /// Tells the members who are queueing that this player is not joining them yet.
    DeclineQueue,
}

/// A chat channel, which decides who receives a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Channel {
    /// The whole server.
    Everyone,
    /// The team in a run, the squad in the Tower, the lobby in the arena, and the party elsewhere.
    Team,
    /// Everyone who is in the Tower.
    Tower,
}

/// A chat message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatLine {
    /// The channel that it was sent on.
    pub channel: Channel,
    /// The sender's name.
    pub speaker: String,
    /// The text: at most [`MAX_CHAT_CHARS`] characters, with no control characters.
    pub text: String,
}
