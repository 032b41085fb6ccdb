//! A session's phases: where the player is in the game, which decides the messages that take effect.

use game::mode::Seat;
use protocol::{RunId, RunReport};
use tokio::sync::OwnedSemaphorePermit;

use crate::instance::player_channel::ConnectionSide;

/// The seconds of silence after which a client is disconnected, unless its `ConnectionRules` set another timeout.
pub(super) const DEFAULT_TIMEOUT_SECS: u8 = 10;

pub(crate) enum Phase {
    CharacterSelect,
    Town {
        instance: ConnectionSide,
        _town_slot: OwnedSemaphorePermit,
    },
    Match {
        instance: ConnectionSide,
        rules: ConnectionRules,
    },
    /// Between two matches of one mode, as between the Tower's floors. The player is in no instance.
    Intermission,
    /// Viewing a finished run's report, until the player dismisses it.
    Result,
}

impl Phase {
    pub(super) fn instance(&self) -> Option<&ConnectionSide> {
        match self {
            Self::Town { instance, .. } | Self::Match { instance, .. } => Some(instance),
            Self::CharacterSelect | Self::Intermission | Self::Result => None,
        }
    }

    /// Returns whether the player is in a match, during which the connection must not wait for the store.
    pub(super) fn is_match(&self) -> bool {
        matches!(self, Self::Match { .. })
    }

    pub fn is_in_town_or_intermission(&self) -> bool {
        matches!(self, Self::Town { .. } | Self::Intermission)
    }
}

/// How a session treats its connection during one mode's match.
#[derive(Clone, Copy)]
pub(crate) struct ConnectionRules {
    /// Whether each tick's buttons are passed to the instance. Commands always are.
    pub takes_controls: bool,
    /// The seconds of silence after which the client is disconnected. Offline, the default timeout applies instead.
    pub online_timeout_secs: u8,
}

impl ConnectionRules {
    pub const DEFAULT: Self = Self { takes_controls: true, online_timeout_secs: DEFAULT_TIMEOUT_SECS };
}

/// Where a session must take its player, given the character's activity in the store.
pub(crate) enum Destination {
    Town,
    /// The town, with a ticket in the queue.
    Queue,
    Match {
        run: RunId,
        seat: Seat,
        rules: ConnectionRules,
    },
    Intermission,
    Result(Box<RunReport>),
}
