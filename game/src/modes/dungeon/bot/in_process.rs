//! Runs a dungeon bot in the same process as its world, with no connection.

use protocol::{Encoder, Predictor, Replica};

use super::Bot;
use crate::mode::{GameMode, Input, PlayerView, Seat, ServerBot};

/// A bot is sent a snapshot as often as an online player is.
const TICKS_PER_SNAPSHOT: u32 = 2;

/// A bot that keeps a replica of the world from the same snapshots as a client, so it knows no more than a player.
struct InProcessBot {
    seat: Seat,
    bot: Bot,
    encoder: Encoder,
    replica: Replica,
    predictor: Predictor,
    /// Whether the bot's hero was in the world at the last snapshot.
    has_view: bool,
}

impl Bot {
    /// Makes this bot play `seat` of a world in the same process.
    pub fn into_server_bot(self, seat: Seat) -> Box<dyn ServerBot> {
        let (encoder, replica, predictor) = (Encoder::exact(), Replica::default(), Predictor::default());
        Box::new(InProcessBot { seat, bot: self, encoder, replica, predictor, has_view: false })
    }
}

impl ServerBot for InProcessBot {
    fn push_inputs(&mut self, mode: &dyn GameMode, inputs: &mut Vec<(Seat, Input)>) {
        let Self { seat, bot, encoder, replica, predictor, has_view } = self;
        if !*has_view || mode.tick().is_multiple_of(TICKS_PER_SNAPSHOT) {
            *has_view = false;
            let Some(PlayerView::World(view)) = mode.player_view(*seat) else { return };
            *has_view = true;
            replica.apply(encoder.encode(&view, None, &[])).expect("the encoder's snapshots are well formed");
            predictor.reset(replica);
        }
        let controls = bot.think(replica, predictor.body());
        predictor.predict(controls, replica.tick(), replica);
        inputs.push((*seat, Input::Controls { controls, lag: 1 }));
        inputs.extend(bot.command(replica).map(|command| (*seat, Input::Command(command))));
    }
}
