//! A bot in a seat of a world that runs in the same process.

use protocol::{Encoder, Replica};

use super::Bot;
use crate::chance::Seed;
use crate::dungeon::Setup;
use crate::mode::{Input, Mode, Seat, Shown};

/// It keeps its own copy of the world through the same snapshots as a client, so it knows no more than one.
pub struct SeatedBot {
    seat: Seat,
    bot: Bot,
    encoder: Encoder,
    replica: Replica,
}

impl SeatedBot {
    pub fn new(seat: Seat, bot: Bot) -> Self {
        Self { seat, bot, encoder: Encoder::default(), replica: Replica::default() }
    }

    /// One for each seat that the roster gives to a bot.
    pub fn of_roster(setup: &Setup) -> Vec<Self> {
        let seats = (0..).zip(&setup.roster).filter(|(_, entrant)| entrant.bot).map(|(seat, _)| Seat(seat));
        seats.map(|seat| Self::new(seat, Bot::companion(Self::seed(setup, seat)))).collect()
    }

    pub(crate) fn seed(setup: &Setup, seat: Seat) -> Seed {
        Seed(setup.seed.0.map(|byte| byte ^ seat.0))
    }

    /// Adds its inputs for the next step.
    pub fn play(&mut self, mode: &dyn Mode, inputs: &mut Vec<(Seat, Input)>) {
        let Some(Shown::World(view)) = mode.show(self.seat) else { return };
        let snapshot = self.encoder.encode(&view, None, Vec::new());
        self.replica.apply(snapshot).expect("the encoder's snapshots are well formed");
        let controls = self.bot.think(&self.replica, self.replica.body());
        inputs.push((self.seat, Input::Controls { controls, lag: 1 }));
        inputs.extend(Bot::upgrade(&self.replica).map(|item| (self.seat, Input::Wear(item))));
    }
}
