//! What players share outside a world: parties, queues and chat. People are named, since a name is unique on its server.

use serde::{Deserialize, Serialize};

use crate::arena::TentCard;
use crate::card::{CharacterCard, CharacterId, Entry};

/// The most letters in a line of chat.
pub const CHAT_LENGTH: usize = 60;

/// The queue that a player, or someone in their party, is in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueueCard {
    /// What it leads to.
    pub entry: Entry,
    /// Whether this player is in it. If not, their party is waiting for them.
    pub joined: bool,
    /// Tells one call from the next. It changes when a member joins a queue in which none of the party is waiting.
    pub call: u32,
    /// Who waits, and for how many seconds they have.
    pub waiting: Vec<(CharacterCard, u16)>,
    /// The most that one run takes.
    pub seats: u8,
    /// When it starts with whoever has come, in seconds from now.
    pub starts_in: Option<u16>,
    /// Why it cannot start.
    pub held: Option<String>,
}

/// A player's ties to others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Company {
    /// The leader first. Empty for a player who has no party.
    pub party: Vec<CharacterCard>,
    /// The members who have lost their connection.
    pub away: Vec<CharacterId>,
    /// Whether the party has asked to be split among rival teams.
    pub sparring: bool,
    /// Who has asked this player into a party.
    pub invitations: Vec<CharacterCard>,
    /// The queue.
    pub queue: Option<QueueCard>,
    /// The arena lobby that this player is in.
    pub tent: Option<TentCard>,
}

/// A change to a party.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PartyOrder {
    /// Asks someone in.
    Invite(String),
    /// Joins the party of someone who has asked.
    Accept(String),
    /// Turns them down.
    Decline(String),
    /// Leaves.
    Leave,
    /// The leader puts someone out.
    Expel(String),
    /// The leader sets [`Company::sparring`].
    Spar(bool),
    /// Tells those of the party who wait at a portal that this player is not coming yet.
    DeclineCall,
}

/// Who hears a line of chat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Channel {
    /// The whole server.
    Everyone,
    /// The team in a run, the squad in the Tower, the lobby in the arena, and the party elsewhere.
    Team,
    /// Everyone who is in the Tower.
    Tower,
}

/// A line of chat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatLine {
    /// Where it was said.
    pub channel: Channel,
    /// By whom.
    pub speaker: String,
    /// Up to [`CHAT_LENGTH`] letters, none of them a control character.
    pub text: String,
}
