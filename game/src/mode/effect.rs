//! `Effect`: everything that a step can ask the server to do.

use protocol::GameEvent;

use super::output::Commit;
use super::seat::Seat;

/// A side effect that a step asks the server to perform for one seat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Send this event to the player.
    Event(GameEvent),
    /// Write this to the store, then pass its [`Commit::confirmation`], if it has one, as an input to a later step.
    Commit(Commit),
    /// The player has finished and can leave the instance.
    Release,
}

pub type Effects = Vec<(Seat, Effect)>;
