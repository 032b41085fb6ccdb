//! `Input`: everything that can change a world from outside.

use protocol::{Command, Controls, ItemId};
use serde::{Deserialize, Serialize};

use crate::progression::character::CharacterSetup;

/// The lag compensation limit: how far back a hit or dodge may be evaluated (half a second). A client's display is
/// behind by the round trip, its jitter and about 130 ms of interpolation, so a lower limit would not cover the lag of
/// ordinary Wi-Fi.
pub const MAX_REWIND_TICKS: u8 = 15;

/// An external event that a world reacts to. A replay stores the inputs of each tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// One tick of buttons, pressed while the client displayed the world of `lag` ticks ago. A dungeon and the town
    /// take a second one from the same seat in the same tick, with which a hero catches up on a tick that it has missed.
    /// Any further one is ignored.
    Controls {
        controls: Controls,
        lag: u8,
    },
    /// A choice from a menu, such as dropping an item or giving up.
    Command(Command),
    /// Puts a character in a free seat. Only the town, which has no fixed roster, accepts it.
    Join(Box<CharacterSetup>),
    Connected,
    Disconnected,
    /// The store has committed this seat's result.
    ResultCommitted,
    /// The store has committed this seat's sale of this item.
    SaleCommitted(ItemId),
    /// Ends this seat's run as an extraction, wherever its hero stands. No client can send it: it ends a saved offline
    /// run before the game updates itself.
    Extract,
    /// News of the blockchain that the match follows. It is for the whole world, whatever its seat.
    Chain(ChainEvent),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChainEvent {
    Block(Block),
    /// The server can no longer tell when a block comes.
    Lost,
}

/// A new block of a real blockchain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    pub height: u64,
    pub hash: [u8; 32],
}
