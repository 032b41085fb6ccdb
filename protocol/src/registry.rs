//! The shared types that have a variant or a field for a specific game mode. Outside `modes`, only this file and
//! `message` refer to a mode's types.

use serde::{Deserialize, Serialize};

use crate::modes::arena::ArenaLobby;
use crate::modes::candy::CandyEvent;
use crate::modes::tower::battle::BattleEvent;
use crate::notice::NoticeKind;
use crate::progression::character::{CharacterCard, CharacterId};
use crate::progression::currency::CurrencyAmount;
use crate::progression::item::Rarity;
use crate::town::party::QueueCard;
use crate::town::services::ServicesCard;
use crate::world::entity::ThingId;

/// A one-off event for the client to show or play.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum GameEvent {
    /// Damage was dealt.
    Hit {
        /// The thing that was hit.
        target: ThingId,
        /// The damage dealt.
        amount: u16,
        /// Whether it was a critical hit.
        is_critical: bool,
        /// Whether this player's hero dealt the damage.
        is_own_hit: bool,
    },
    /// This player's hero regained this much health.
    Healed(u16),
    /// This player's hero picked up currency.
    Gained(CurrencyAmount),
    /// A notification to show. If a stalled connection's queue of events fills, the server drops notices last.
    Notice {
        /// The text to show.
        text: String,
        /// The notification's category, which selects its sound and any visual effect.
        kind: NoticeKind,
        /// The rarity whose colour the text is shown in, such as that of an item that it names. `None` for the default
        /// colour.
        rarity: Option<Rarity>,
    },
    /// An event in a Tower battle.
    Battle(BattleEvent),
    /// An event in Candy Cannon.
    Candy(CandyEvent),
}

/// A player's party, invitations, queue and arena lobby, and the server's outside services.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SocialState {
    /// The party's members, leader first. Empty if the player has no party.
    pub party: Vec<CharacterCard>,
    /// The party members who are disconnected.
    pub disconnected: Vec<CharacterId>,
    /// Whether the party has asked to be split among opposing teams, so that its members fight each other.
    pub is_sparring: bool,
    /// The players who have invited this one to a party.
    pub invitations: Vec<CharacterCard>,
    /// The queue that this player or their party is in.
    pub queue: Option<QueueCard>,
    /// The arena lobby that this player is in.
    pub lobby: Option<ArenaLobby>,
    /// What the server is connected to.
    pub services: ServicesCard,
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
    /// The public: every server that shares a Nostr relay with this one, and anyone who reads that relay.
    World,
}
