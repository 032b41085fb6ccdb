//! `MatchSetup`: the registry of the modes whose matches are recorded.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{GameMode, ModeSetup, Seat, ServerBot, SetupError};
use crate::content::{Content, Difficulty};
use crate::core::rng::Seed;
use crate::modes::{candy, dungeon, tower};

/// The starting state of a match in any mode.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchSetup {
    Dungeon(dungeon::Setup),
    Tower(tower::Setup),
    Candy(candy::Setup),
}

impl MatchSetup {
    fn mode(&self) -> &dyn ModeSetup {
        match self {
            Self::Dungeon(setup) => setup,
            Self::Tower(setup) => setup,
            Self::Candy(setup) => setup,
        }
    }

    pub fn set_seed(&mut self, seed: Seed) {
        match self {
            Self::Dungeon(setup) => setup.seed = seed,
            Self::Tower(setup) => setup.seed = seed,
            Self::Candy(setup) => setup.seed = seed,
        }
    }

    pub fn seed(&self) -> Seed {
        self.mode().seed()
    }

    /// Returns the id of the blockchain whose `Input::Chain` events the match needs, if any.
    pub fn live_chain(&self) -> Option<&str> {
        match self {
            Self::Dungeon(setup) if setup.options.is_live => Some(&setup.options.chain),
            _ => None,
        }
    }

    /// Creates the world for this match.
    pub fn start(&self, content: Arc<Content>) -> Result<Box<dyn GameMode>, SetupError> {
        self.mode().start(content)
    }

    /// Returns the match's name, as the players see it.
    pub fn title(&self, content: &Content) -> String {
        self.mode().title(content)
    }

    /// Returns the players' names, indexed by seat.
    pub fn names(&self) -> Vec<String> {
        self.mode().roster().iter().map(|player| player.name.into()).collect()
    }

    /// Returns the players' teams, indexed by seat.
    pub fn teams(&self) -> Vec<u8> {
        self.mode().roster().iter().map(|player| player.team).collect()
    }

    /// Returns the seats that humans play.
    pub fn human_seats(&self) -> Vec<Seat> {
        let players = (0..).map(Seat).zip(self.mode().roster());
        players.filter(|(_, player)| player.bot.is_none()).map(|(seat, _)| seat).collect()
    }

    /// Creates a bot for each bot seat. Bot inputs are logged like any others, so a replay runs no bots.
    pub fn bots(&self) -> Vec<Box<dyn ServerBot>> {
        let players = (0..).map(Seat).zip(self.mode().roster());
        players.filter_map(|(seat, player)| Some(self.bot(seat, player.bot?))).collect()
    }

    /// Creates a bot that can play `seat`.
    pub fn bot(&self, seat: Seat, difficulty: Difficulty) -> Box<dyn ServerBot> {
        self.mode().bot(seat, difficulty)
    }
}
