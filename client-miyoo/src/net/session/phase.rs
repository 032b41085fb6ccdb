//! `Phase`: where the player is, which decides the screen at the bottom of the stack.

use std::any::Any;

use protocol::{PublicKey, RunReport};

use crate::net::transport::ServerTarget;
use crate::net::updater::Offer;

#[derive(Debug)]
pub enum Phase {
    /// No server has been chosen.
    Idle,
    Connecting,
    /// The server's key differs from the one stored for its address, so the handshake was not completed.
    Untrusted {
        remembered: PublicKey,
        offered: PublicKey,
    },
    CharacterSelect,
    /// In the town or a dungeon, which the session's replica holds.
    World,
    /// In a real-time match that does not use the replica, such as a Tower battle. The value is the mode's state for
    /// that match.
    Match(Box<dyn Any>),
    /// Between a mode's matches, away from town. The value is the mode's state for the intermission.
    Intermission(Box<dyn Any>),
    Result(Box<RunReport>),
    /// The session has ended, for this reason.
    Failed(String),
    /// The game is updating itself, and has no game connection.
    Updating(UpdatePhase),
}

#[derive(Debug)]
pub enum UpdatePhase {
    /// The server's protocol is too new. The text says so, and is shown if no update can be had.
    Required(String),
    /// The player has agreed to an update that they could have gone without.
    Accepted(Offer),
    /// This version is starting for the first time.
    FirstStart,
    /// The launcher has started this version because a newer one did not start.
    RolledBack { failed_version: String, then_join: Option<ServerTarget> },
}

impl Phase {
    pub fn is_world(&self) -> bool {
        matches!(self, Self::World)
    }

    /// Returns whether the pack may change. A mode's own view holds on to the atlas that it began with.
    pub fn can_change_pack(&self) -> bool {
        !matches!(self, Self::Match(_) | Self::Intermission(_))
    }

    pub fn report(&self) -> Option<&RunReport> {
        if let Self::Result(report) = self { Some(report) } else { None }
    }

    /// Returns the state of the match or intermission, if it is a `T`.
    pub(crate) fn state<T: Any>(&self) -> Option<&T> {
        if let Self::Match(state) | Self::Intermission(state) = self { state.downcast_ref() } else { None }
    }

    pub(crate) fn state_mut<T: Any>(&mut self) -> Option<&mut T> {
        if let Self::Match(state) | Self::Intermission(state) = self { state.downcast_mut() } else { None }
    }
}
