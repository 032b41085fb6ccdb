//! Runs a dungeon bot in the same process as its world, with no connection.

use protocol::{Encoder, Replica};

use super::Bot;
use crate::mode::{GameMode, Input, PlayerView, Seat, ServerBot};

/// A bot that keeps a replica of the world from the same snapshots as a client, so it knows no more than a player.
struct InProcessBot {
    seat: Seat,
    bot: Bot,
    encoder: Encoder,
    replica: Replica,
}

impl Bot {
    /// Makes this bot play `seat` of a world in the same process.
    pub fn into_server_bot(self, seat: Seat) -> Box<dyn ServerBot> {
        Box::new(InProcessBot { seat, bot: self, encoder: Encoder::default(), replica: Replica::default() })
    }
}

impl ServerBot for InProcessBot {
    fn push_inputs(&mut self, mode: &dyn GameMode, inputs: &mut Vec<(Seat, Input)>) {
        let Self { seat, bot, encoder, replica } = self;
        let Some(PlayerView::World(view)) = mode.player_view(*seat) else { return };
        replica.apply(encoder.encode(&view, None, Vec::new())).expect("the encoder's snapshots are well formed");
        inputs.push((*seat, Input::Controls { controls: bot.think(replica, replica.body()), lag: 1 }));
        inputs.extend(bot.command(replica).map(|command| (*seat, Input::Command(command))));
    }
}
