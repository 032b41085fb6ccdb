//! Starts a Candy Cannon match, and its bots, from a `Setup`.

use std::sync::Arc;

use super::{Bot, Candy, Setup};
use crate::content::{Content, Difficulty};
use crate::core::rng::Seed;
use crate::mode::{GameMode, Input, ModeSetup, PlayerView, RosterEntry, Seat, ServerBot, SetupError};

impl ModeSetup for Setup {
    fn start(&self, content: Arc<Content>) -> Result<Box<dyn GameMode>, SetupError> {
        Ok(Box::new(Candy::new(self, content)?))
    }

    fn seed(&self) -> Seed {
        self.seed
    }

    fn title(&self, content: &Content) -> String {
        content.candy.name.clone()
    }

    fn roster(&self) -> Vec<RosterEntry<'_>> {
        self.roster.iter().map(|(name, bot)| RosterEntry { name, team: 0, bot: *bot }).collect()
    }

    fn bot(&self, seat: Seat, difficulty: Difficulty) -> Box<dyn ServerBot> {
        Box::new(InProcessBot { seat, bot: Bot::new(self.seed.for_seat(seat.0), difficulty) })
    }
}

struct InProcessBot {
    seat: Seat,
    bot: Bot,
}

impl ServerBot for InProcessBot {
    fn push_inputs(&mut self, mode: &dyn GameMode, inputs: &mut Vec<(Seat, Input)>) {
        if let Some(PlayerView::Candy(view)) = mode.player_view(self.seat)
            && let Some(me) = view.me()
        {
            inputs.push((self.seat, Input::Controls { controls: self.bot.think(&view, &me.runner), lag: 1 }));
        }
    }
}
