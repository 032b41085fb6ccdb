//! Runs a bot of any mode in the same process as its world, with no connection.

use protocol::{Encoder, Replica};

use super::Bot;
use crate::mode::{GameMode, Input, PlayerView, Seat};
use crate::modes::{candy, tower};

pub enum ServerBot {
    /// A dungeon bot keeps a replica of the world from the same snapshots as a client, so it knows no more than a
    /// player.
    Dungeon(Seat, Box<(Bot, Encoder, Replica)>),
    Tower(Seat, Box<tower::Bot>),
    Candy(Seat, Box<candy::Bot>),
}

impl ServerBot {
    pub fn new(seat: Seat, bot: Bot) -> Self {
        Self::Dungeon(seat, Box::new((bot, Encoder::default(), Replica::default())))
    }

    /// Appends the bot's inputs for the next step.
    pub fn push_inputs(&mut self, mode: &dyn GameMode, inputs: &mut Vec<(Seat, Input)>) {
        match self {
            Self::Dungeon(seat, player) => {
                let (Some(PlayerView::World(view)), (bot, encoder, replica)) = (mode.player_view(*seat), &mut **player)
                else {
                    return;
                };
                replica
                    .apply(encoder.encode(&view, None, Vec::new()))
                    .expect("the encoder's snapshots are well formed");
                inputs.push((*seat, Input::Controls { controls: bot.think(replica, replica.body()), lag: 1 }));
                inputs.extend(Bot::find_upgrade(replica).map(|item| (*seat, Input::Wear(item))));
            }
            Self::Tower(seat, bot) => inputs.extend(bot.next_input(mode, *seat)),
            Self::Candy(seat, bot) => {
                let Some(PlayerView::Candy(view)) = mode.player_view(*seat) else { return };
                inputs.extend(
                    view.me().map(|me| (*seat, Input::Controls { controls: bot.think(&view, &me.runner), lag: 1 })),
                );
            }
        }
    }
}
