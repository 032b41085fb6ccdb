//! A whole match played by bots with no server, as fast as it will go.

use std::sync::Arc;

use protocol::ItemId;

use crate::bot::{Bot, SeatedBot};
use crate::chance::Seed;
use crate::character::Entrant;
use crate::content::Content;
use crate::dungeon::Setup;
use crate::item::Item;
use crate::mode::{Effect, Effects, Input, Seat, Settlement, SetupError};
use crate::muster::Muster;
use crate::replay::{Match, Recorder};

pub struct Trial {
    /// Those of the heroes who stand in for people, in the order that they left.
    pub settlements: Vec<Settlement>,
    pub ticks: u32,
    pub digest: u64,
    pub log: Vec<u8>,
}

/// A new character's first run, alone.
pub fn first_run(seed: Seed, portal: &str, content: &Content) -> Setup {
    muster(seed, portal, "pve", &[1], false, content)
}

/// A run of new characters, in parties of these sizes. The portal and the ruleset must be in the content.
pub fn muster(seed: Seed, portal: &str, ruleset: &str, parties: &[usize], bots: bool, content: &Content) -> Setup {
    let (id, class) = content.classes_in_order()[0];
    let mut newcomers = (0..).map(|seat: u8| {
        let kit = (1 + 10 * i64::from(seat)..).zip(&class.kit);
        Entrant { worn: kit.map(|(id, base)| Item::starter(ItemId(id), base, content)).collect(), ..newcomer(id, seat) }
    });
    let parties = parties.iter().map(|&size| newcomers.by_ref().take(size).collect()).collect();
    let portal = content.portal(portal).expect("the portal is in the content");
    Muster { seed, portal, ruleset, parties, bots, first_item: ItemId(100) }.call(content)
}

/// A character who has just been made, before it is given its kit.
pub(crate) fn newcomer(class: &str, seat: u8) -> Entrant {
    let (name, class, look) = (format!("Hero {}", seat + 1), class.into(), seat % 4);
    Entrant { name, bot: false, class, look, team: 0, experience: 0, perks: Vec::new(), potions: 1, worn: Vec::new() }
}

/// Plays `setup` to its end. Each person is played by a bot that opens `greed` chests before it leaves.
pub fn play(setup: &Setup, greed: usize, content: &Arc<Content>) -> Result<Trial, SetupError> {
    play_with(setup, |seed| Bot::new(seed, greed), content)
}

pub fn play_with(setup: &Setup, bot: impl Fn(Seed) -> Bot, content: &Arc<Content>) -> Result<Trial, SetupError> {
    let what = Match::Dungeon(setup.clone());
    let mut mode = what.begin(content.clone())?;
    let people = (0..).zip(&setup.roster).filter(|(_, entrant)| !entrant.bot).map(|(seat, _)| Seat(seat));
    let mut inputs: Vec<_> = people.clone().map(|seat| (seat, Input::Connected)).collect();
    let people = people.map(|seat| SeatedBot::new(seat, bot(SeatedBot::seed(setup, seat))));
    let mut players: Vec<SeatedBot> = people.chain(what.bots()).collect();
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
