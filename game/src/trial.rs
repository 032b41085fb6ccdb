//! Headless matches: bots play a whole match with no server, as fast as possible.

use std::sync::Arc;

use protocol::{Draw, ItemId};

use crate::arena::{self, Plan};
use crate::bot::{Bot, SeatedBot};
use crate::chance::{Dice, Seed, Stream};
use crate::character::Entrant;
use crate::content::{Content, Skill};
use crate::dungeon::Setup;
use crate::item::Item;
use crate::matches::Match;
use crate::mode::{Effect, Effects, Input, Placing, Seat, Settlement, SetupError};
use crate::muster::Muster;
use crate::replay::{Header, Recorder};
use crate::tower;

pub struct Trial {
    /// The dungeon results of the human seats (played by stand-in bots), in the order that they left.
    pub settlements: Vec<Settlement>,
    /// The arena results of the human seats, in the same order.
    pub placings: Vec<(Seat, Placing)>,
    pub ticks: u32,
    pub digest: u64,
    pub log: Vec<u8>,
}

/// Returns the setup for a new character's first solo run.
pub fn first_run(seed: Seed, portal: &str, content: &Content) -> Setup {
    muster(seed, portal, "pve", &[1], false, content)
}

/// Returns the setup for a run of new characters in parties of these sizes. The portal and the ruleset must be in the
/// content.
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

/// Returns a newly created character, without its starter kit.
pub(crate) fn newcomer(class: &str, seat: u8) -> Entrant {
    let (name, class, look) = (format!("Hero {}", seat + 1), class.into(), seat % 4);
    Entrant { name, bot: false, class, look, team: 0, experience: 0, perks: Vec::new(), potions: 1, worn: Vec::new() }
}

/// Plays and records a dungeon run. A bot plays each human seat, and opens `chest_quota` chests before it leaves.
pub fn play(setup: &Setup, greed: usize, content: &Arc<Content>) -> Result<Trial, SetupError> {
    let what = Match::Dungeon(setup.clone());
    record(what, |_, seat| SeatedBot::new(seat, Bot::new(setup.seed.for_seat(seat.0), greed)), content)
}

/// Plays and records a match as a server would: the setup's seed is the commit-reveal secret, and each human seat
/// contributes a value.
pub fn record(
    mut what: Match,
    person: impl Fn(&Match, Seat) -> SeatedBot,
    content: &Arc<Content>,
) -> Result<Trial, SetupError> {
    let (secret, people) = (what.seed_mut().0, what.people());
    let values = (0..what.names().len() as u8).map(|seat| people.contains(&Seat(seat)).then_some([seat; 32])).collect();
    let header = Header::new(what, Draw { secret, values }, content);
    run(&header.what, person, Some(header.bytes()), content)
}

/// Plays a match with the setup's own seed. If `log` holds a replay header, the rest of the replay is appended to it.
pub fn run(
    what: &Match,
    person: impl Fn(&Match, Seat) -> SeatedBot,
    mut log: Option<Vec<u8>>,
    content: &Arc<Content>,
) -> Result<Trial, SetupError> {
    let (mut mode, people) = (what.begin(content.clone())?, what.people());
    let mut inputs: Vec<_> = people.iter().map(|&seat| (seat, Input::Connected)).collect();
    let mut players: Vec<SeatedBot> = people.iter().map(|&seat| person(what, seat)).chain(what.bots()).collect();
    let (mut recorder, mut effects, mut settlements, mut placings) =
        (Recorder::default(), Effects::new(), Vec::new(), Vec::new());
    while !mode.is_over() {
        players.iter_mut().for_each(|player| player.play(mode.as_ref(), &mut inputs));
        mode.step(&inputs, &mut effects);
        if let Some(log) = &mut log {
            recorder.record(&inputs, &effects);
            if mode.tick().is_multiple_of(300) {
                log.extend(recorder.take(mode.as_ref()));
            }
        }
        inputs.clear();
        for (seat, effect) in effects.drain(..) {
            match effect {
                Effect::Settle(settlement) => settlements.push(*settlement),
                Effect::Place(placing) => placings.push((seat, *placing)),
                Effect::Conclude(_) => {}
                _ => continue,
            }
            inputs.push((seat, Input::Settled));
        }
    }
    let log = log.map(|log| [log, recorder.finish(mode.as_ref())].concat()).unwrap_or_default();
    Ok(Trial { settlements, placings, ticks: mode.tick(), digest: mode.digest(), log })
}

/// Plays and records each of the [`sample_matches`], and returns the results with their names.
pub fn one_of_each(content: &Arc<Content>) -> Result<Vec<(String, Trial)>, SetupError> {
    let play = |what| record(what, |what, seat| what.bot(seat, Skill::Normal), content);
    every_mode(content).into_iter().map(|(name, what)| Ok((name.into(), play(what)?))).collect()
}

/// Returns a named match for each mode and ruleset, with one human and the default bots.
pub fn every_mode(content: &Content) -> Vec<(&str, Match)> {
    let (seed, class) = (Seed::from(1), content.classes_in_order()[0].0);
    let portal = &content.portals[0];
    let runs =
        portal.rulesets.iter().map(|id| (&**id, Match::Dungeon(muster(seed, &portal.id, id, &[1], true, content))));
    let contest = |game| (game, Plan::new(game, content).call(vec![newcomer(class, 0)], seed, content));
    let squad = vec![tower::simulation::challenger(
        tower::simulation::Team::Starter,
        content,
        &mut Dice::new(seed, Stream::Muster),
    )];
    let battle = ("tower", Match::Tower(tower::Setup { seed, floor: 4, squad }));
    runs.chain(arena::games(content).into_iter().map(contest)).chain([battle]).collect()
}
