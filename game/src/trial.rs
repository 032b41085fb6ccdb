//! A whole match played by bots with no server, as fast as it will go.

use std::sync::Arc;

use protocol::{Encoder, ItemId, Replica};

use crate::bot::Bot;
use crate::chance::Seed;
use crate::character::Entrant;
use crate::content::Content;
use crate::dungeon::{Setup, SetupError};
use crate::item::Item;
use crate::mode::{Effect, Effects, Input, Mode, Seat, Settlement};
use crate::replay::{Match, Recorder};

pub struct Trial {
    /// In the order that the heroes left.
    pub settlements: Vec<Settlement>,
    pub ticks: u32,
    pub digest: u64,
    pub log: Vec<u8>,
}

/// A new character's first run, alone.
pub fn first_run(seed: Seed, portal: &str, content: &Content) -> Setup {
    let (id, class) = content.classes.first_key_value().expect("content has at least one class");
    let worn = (1..).zip(&class.kit).map(|(id, base)| Item::starter(ItemId(id), base, content)).collect();
    let entrant = Entrant { class: id.clone(), look: 0, team: 0, experience: 0, potions: 1, worn };
    Setup { seed, ruleset: "pve".into(), portal: portal.into(), first_item: ItemId(100), roster: vec![entrant] }
}

/// A bot with its own copy of the world, kept through the same snapshots as a client's.
struct Player {
    seat: Seat,
    bot: Bot,
    encoder: Encoder,
    replica: Replica,
}

impl Player {
    fn play(&mut self, mode: &dyn Mode, inputs: &mut Vec<(Seat, Input)>) {
        let Some(view) = mode.view(self.seat) else { return };
        self.replica
            .apply(self.encoder.encode(&view, None, Vec::new()))
            .expect("the encoder's snapshots are well formed");
        let controls = self.bot.think(&self.replica, self.replica.body());
        inputs.push((self.seat, Input::Controls { controls, lag: 1 }));
        inputs.extend(Bot::upgrade(&self.replica).map(|item| (self.seat, Input::Wear(item))));
    }
}

/// Plays `setup` to its end. Each bot opens `greed` chests before it leaves.
pub fn play(setup: &Setup, greed: usize, content: &Arc<Content>) -> Result<Trial, SetupError> {
    let what = Match::Dungeon(setup.clone());
    let mut mode = what.begin(content.clone())?;
    let player = |seat: u8| {
        let bot = Bot::new(Seed(setup.seed.0.map(|byte| byte ^ seat)), greed);
        Player { seat: Seat(seat), bot, encoder: Encoder::default(), replica: Replica::default() }
    };
    let mut players: Vec<Player> = (0..setup.roster.len() as u8).map(player).collect();
    let mut inputs: Vec<_> = players.iter().map(|player| (player.seat, Input::Connected)).collect();
    let (mut recorder, mut log) = (Recorder::default(), Recorder::header(&what, content));
    let (mut effects, mut settlements) = (Effects::new(), Vec::new());
    while !mode.is_over() {
        players.iter_mut().for_each(|player| player.play(mode.as_ref(), &mut inputs));
        recorder.record(&inputs);
        mode.step(&inputs, &mut effects);
        inputs.clear();
        for (seat, effect) in effects.drain(..) {
            if let Effect::Settle(settlement) = effect {
                settlements.push(*settlement);
                inputs.push((seat, Input::Settled));
            }
        }
        if mode.tick().is_multiple_of(300) || mode.is_over() {
            log.extend(recorder.take(mode.as_ref()));
        }
    }
    Ok(Trial { settlements, ticks: mode.tick(), digest: mode.digest(), log })
}
