//! Starts a Tower battle, and its bots, from a `Setup`.

use std::sync::Arc;

use super::{Battle, Bot, BotStyle, Setup};
use crate::content::{Content, Difficulty};
use crate::core::rng::Seed;
use crate::mode::{GameMode, Input, ModeSetup, RosterEntry, Seat, ServerBot, SetupError};

impl ModeSetup for Setup {
    fn start(&self, content: Arc<Content>) -> Result<Box<dyn GameMode>, SetupError> {
        let battle = Battle::new(self, content).map_err(|error| SetupError::Mode(error.to_string()))?;
        Ok(Box::new(battle))
    }

    fn seed(&self) -> Seed {
        self.seed
    }

    fn title(&self, _: &Content) -> String {
        format!("Tower floor {}", self.floor)
    }

    fn roster(&self) -> Vec<RosterEntry<'_>> {
        self.squad.iter().map(|player| RosterEntry { name: &player.name, team: 0, bot: None }).collect()
    }

    fn bot(&self, seat: Seat, _: Difficulty) -> Box<dyn ServerBot> {
        Box::new(InProcessBot { seat, bot: Bot::new(self.seed.for_seat(seat.0), BotStyle::Careful) })
    }
}

struct InProcessBot {
    seat: Seat,
    bot: Bot,
}

impl ServerBot for InProcessBot {
    fn push_inputs(&mut self, mode: &dyn GameMode, inputs: &mut Vec<(Seat, Input)>) {
        inputs.extend(self.bot.next_input(mode, self.seat));
    }
}
