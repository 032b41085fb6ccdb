//! Teammate status and pings, which are sent regardless of distance.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::world::entity::ThingId;
use crate::world::geometry::{Angle, Tile};

/// The fixed data of a teammate.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Teammate {
    /// The thing id of the teammate's hero. The client has that thing only while it is in range.
    pub thing: ThingId,
    /// The teammate's display name.
    pub name: String,
    /// Whether the teammate is a bot.
    pub is_bot: bool,
}

/// A teammate's state in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TeammateState {
    /// Alive and playing.
    Active,
    /// Disconnected. The hero stays in the run and defends itself.
    Disconnected,
    /// Downed, and waiting to be revived.
    Downed,
    /// Dead. Holds the corpse's tile while the corpse still has loot.
    Dead(Option<Tile>),
    /// Has left the run alive: extracted, or withdrawn after a disconnection.
    LeftAlive,
}

impl TeammateState {
    /// Returns whether the teammate is still in the run.
    pub fn is_in_run(self) -> bool {
        matches!(self, Self::Active | Self::Disconnected | Self::Downed)
    }
}

/// The changing data of a teammate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TeammateStatus {
    /// Whether the teammate is active, disconnected, downed, dead or out of the run.
    pub state: TeammateState,
    /// The fraction of health lost, as in [`crate::Thing::health_lost`].
    pub health_lost: u8,
    /// The direction to the teammate, or to their corpse while it has loot, rounded to one of eight. `None` if neither
    /// is on this level, or if this player is spectating the teammate.
    pub bearing: Option<Angle>,
}

/// The meaning of a ping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names are self-explanatory")]
pub enum PingKind {
    Here,
    Danger,
    Loot,
    Exit,
}

impl PingKind {
    /// Every kind of ping, in display order.
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

    /// Returns the text shown for the ping.
    pub fn text(self) -> &'static str {
        match self {
            Self::Here => "Over here!",
            Self::Danger => "Danger!",
            Self::Loot => "Loot here!",
            Self::Exit => "Exit here!",
        }
    }
}

/// A map marker that a team member has placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ping {
    /// The ping's meaning.
    pub kind: PingKind,
    /// The marked tile.
    pub at: Tile,
}
