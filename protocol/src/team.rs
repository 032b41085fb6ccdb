//! What a hero is told of teammates, however far away they are.

use serde::{Deserialize, Serialize};

use crate::geometry::{Angle, Tile};
use crate::thing::ThingId;

/// What does not change about a teammate.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mate {
    /// Their hero among the things, when it is in range.
    pub thing: ThingId,
    /// As shown.
    pub name: String,
    /// Whether a program plays it.
    pub bot: bool,
}

/// How a teammate's run is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    /// Playing.
    Up,
    /// Standing guard, with the connection lost.
    Away,
    /// Waiting to be helped up.
    Downed,
    /// Dead, and here if their corpse still holds something.
    Dead(Option<Tile>),
    /// Extracted or withdrawn.
    Out,
}

impl Standing {
    /// Whether their run is still going.
    pub fn is_inside(self) -> bool {
        matches!(self, Self::Up | Self::Away | Self::Downed)
    }
}

/// What changes about a teammate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MateStatus {
    /// How it is going.
    pub standing: Standing,
    /// As in [`crate::Thing::wounds`].
    pub wounds: u8,
    /// Which of eight ways they, or their corpse, lie; `None` if not on this level.
    pub bearing: Option<Angle>,
}

/// What a ping means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Signal {
    Here,
    Danger,
    Loot,
    Exit,
}

impl Signal {
    /// Every signal, in the order shown.
    pub const ALL: [Self; 4] = [Self::Here, Self::Danger, Self::Loot, Self::Exit];

    /// As said.
    pub fn words(self) -> &'static str {
        ["Over here!", "Danger!", "Loot here!", "Exit here!"][self as usize]
    }
}

/// A spot that someone in the team has marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ping {
    /// What it means.
    pub signal: Signal,
    /// Where.
    pub at: Tile,
}
