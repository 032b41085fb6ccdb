//! Parties and matchmaking queues. Players are identified by name, which is unique on a server.

use serde::{Deserialize, Serialize};

use crate::progression::character::CharacterCard;
use crate::town::portal::RunChoice;

/// A player who is waiting in a matchmaking queue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueuedPlayer {
    /// The player's character.
    pub character: CharacterCard,
    /// The seconds that the player has waited.
    pub waited_secs: u16,
}

/// The matchmaking queue that a player, or a member of their party, is in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueueCard {
    /// The kind of run that the queue is for.
    pub choice: RunChoice,
    /// Whether this player has joined the queue. If not, their party is waiting for them.
    pub has_joined: bool,
    /// An id for the prompt that asks this player to join their party in the queue, so that the client shows each
    /// prompt once. It changes when a party member joins a queue in which no other member is waiting.
    pub prompt_id: u32,
    /// The queued players.
    pub waiting: Vec<QueuedPlayer>,
    /// The maximum number of players in one run.
    pub seats: u8,
    /// The seconds until the run starts with the players who have joined. `None` while something blocks it.
    pub starts_in_secs: Option<u16>,
    /// The reason why the run cannot start, if any.
    pub blocker: Option<String>,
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
    /// Leader only: sets [`crate::SocialState::is_sparring`], which splits the party among opposing teams.
    Spar(bool),
    /// Tells the members who are queueing that this player is not joining them yet.
    DeclineQueue,
}
