//! The traits that every game mode implements. A new mode also adds its variants to the enums in `setup` and `output`.

mod effect;
mod input;
mod output;
pub mod replay;
mod seat;
pub mod setup;
pub mod teams;

use std::sync::Arc;

pub use self::effect::{Effect, Effects};
pub use self::input::{Block, ChainEvent, Input, MAX_REWIND_TICKS};
pub use self::output::{Commit, PlayerView, ViewEncoder};
pub use self::seat::Seat;
use crate::content::{Content, Difficulty};
use crate::core::rng::Seed;

/// A deterministic, fixed-tick simulation of one world.
pub trait GameMode: Send {
    /// Returns the number of ticks per second.
    fn tick_rate(&self) -> u32;

    /// Returns the number of steps that have run.
    fn tick(&self) -> u32;

    /// Advances the world by one tick, and appends the resulting effects.
    fn step(&mut self, inputs: &[(Seat, Input)], effects: &mut Effects);

    /// Returns what the player in `seat` may see, or `None` if the seat is empty.
    fn player_view(&self, seat: Seat) -> Option<PlayerView>;

    /// Returns whether the world has finished.
    fn is_over(&self) -> bool;

    /// Returns a hash of the world's state that is equal on every machine.
    fn digest(&self) -> u64;
}

/// A mode's starting state: all that a replay needs besides the inputs.
pub trait ModeSetup {
    /// Creates the world.
    fn start(&self, content: Arc<Content>) -> Result<Box<dyn GameMode>, SetupError>;

    fn seed(&self) -> Seed;

    /// Returns the match's name, as the players see it.
    fn title(&self, content: &Content) -> String;

    /// Returns the players, indexed by seat.
    fn roster(&self) -> Vec<RosterEntry<'_>>;

    /// Creates a bot that can play `seat`.
    fn bot(&self, seat: Seat, difficulty: Difficulty) -> Box<dyn ServerBot>;
}

/// One player of a match.
pub struct RosterEntry<'a> {
    pub name: &'a str,
    /// The team, which decides who receives this player's team chat.
    pub team: u8,
    /// The bot's difficulty, or `None` for a human.
    pub bot: Option<Difficulty>,
}

/// A bot that plays one seat in the same process as its world, with no connection.
pub trait ServerBot: Send {
    /// Appends the bot's inputs for the next step.
    fn push_inputs(&mut self, mode: &dyn GameMode, inputs: &mut Vec<(Seat, Input)>);
}

/// Why a world cannot be created from its setup.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SetupError {
    #[error("there is no ruleset \"{0}\"")]
    Ruleset(String),
    #[error("there is no portal \"{0}\"")]
    Portal(String),
    #[error("a match takes 1 to 8 players")]
    Roster,
    /// An error that is specific to one mode, as a message.
    #[error("{0}")]
    Mode(String),
}
