//! Headless matches: bots play a whole match with no server, as fast as possible.

use std::sync::Arc;

use protocol::{ItemId, SeedReveal};

use crate::content::Content;
use crate::core::rng::Seed;
use crate::mode::replay::{Header, Recorder};
use crate::mode::setup::MatchSetup;
use crate::mode::teams::RosterBuilder;
use crate::mode::{Commit, Effect, Effects, Input, Seat, ServerBot, SetupError};
use crate::modes::dungeon::bot::Bot;
use crate::modes::dungeon::{RunResult, Setup};
use crate::progression::character::CharacterSetup;
use crate::progression::item::Item;

/// The number of ticks in each chunk of a recorded log.
const CHUNK_TICKS: u32 = 300;

pub struct MatchResult {
    /// The dungeon results of the human seats (played by stand-in bots), in the order that they left.
    pub run_results: Vec<RunResult>,
    /// The Tower and arena results, in the order that the mode produced them.
    pub other_results: Vec<Commit>,
    pub ticks: u32,
    pub digest: u64,
    pub log: Vec<u8>,
}

/// Returns the setup for a new character's first solo run.
pub fn first_run_setup(seed: Seed, portal: &str, content: &Content) -> Setup {
    run_setup(seed, portal, "pve", &[1], false, content)
}

/// Returns the setup for a run of new characters in parties of these sizes. The portal and the ruleset must be in the
/// content.
pub fn run_setup(
    seed: Seed,
    portal: &str,
    ruleset: &str,
    parties: &[usize],
    fill_with_bots: bool,
    content: &Content,
) -> Setup {
    let (id, class) = content.classes_in_order()[0];
    let mut characters = (0..).map(|seat: u8| {
        let kit = (1 + 10 * i64::from(seat)..).zip(&class.kit);
        CharacterSetup {
            worn: kit.map(|(id, base)| Item::starter(ItemId(id), base, content)).collect(),
            ..new_character(id, seat)
        }
    });
    let parties = parties.iter().map(|&size| characters.by_ref().take(size).collect()).collect();
    let portal = content.portal(portal).expect("the portal is in the content");
    RosterBuilder { seed, portal, ruleset, parties, fill_with_bots, first_item: ItemId(100) }.build(content)
}

/// Returns a newly created character, without its starter kit.
pub(crate) fn new_character(class: &str, seat: u8) -> CharacterSetup {
    CharacterSetup {
        name: format!("Hero {}", seat + 1),
        class: class.into(),
        look: seat % 4,
        potions: 1,
        ..CharacterSetup::default()
    }
}

/// Plays and records a dungeon run. A bot plays each human seat, and opens `chest_quota` chests before it leaves.
pub fn play_dungeon(setup: &Setup, chest_quota: usize, content: &Arc<Content>) -> Result<MatchResult, SetupError> {
    let match_setup = MatchSetup::Dungeon(setup.clone());
    record(match_setup, |_, seat| Bot::new(setup.seed.for_seat(seat.0), chest_quota).into_server_bot(seat), content)
}

/// Plays and records a match as a server would: the setup's seed is the commit-reveal secret, and each human seat
/// contributes a value.
pub fn record(
    match_setup: MatchSetup,
    make_stand_in: impl Fn(&MatchSetup, Seat) -> Box<dyn ServerBot>,
    content: &Arc<Content>,
) -> Result<MatchResult, SetupError> {
    let secret = match_setup.seed().0;
    let humans = match_setup.human_seats();
    let values =
        (0..match_setup.names().len() as u8).map(|seat| humans.contains(&Seat(seat)).then_some([seat; 32])).collect();
    let header = Header::new(match_setup, SeedReveal { secret, values }, content);
    run(&header.setup, make_stand_in, Some(header.to_bytes()), content)
}

/// Plays a match with the setup's own seed. If `log` holds a replay header, the rest of the replay is appended to it.
pub fn run(
    match_setup: &MatchSetup,
    make_stand_in: impl Fn(&MatchSetup, Seat) -> Box<dyn ServerBot>,
    mut log: Option<Vec<u8>>,
    content: &Arc<Content>,
) -> Result<MatchResult, SetupError> {
    let mut mode = match_setup.start(content.clone())?;
    let humans = match_setup.human_seats();
    let mut inputs: Vec<_> = humans.iter().map(|&seat| (seat, Input::Connected)).collect();
    let mut players: Vec<Box<dyn ServerBot>> =
        humans.iter().map(|&seat| make_stand_in(match_setup, seat)).chain(match_setup.bots()).collect();
    let mut recorder = Recorder::default();
    let mut effects = Effects::new();
    let mut run_results = Vec::new();
    let mut other_results = Vec::new();
    while !mode.is_over() {
        for player in &mut players {
            player.push_inputs(mode.as_ref(), &mut inputs);
        }
        mode.step(&inputs, &mut effects);
        if let Some(log) = &mut log {
            recorder.record(&inputs, &effects);
            if mode.tick().is_multiple_of(CHUNK_TICKS) {
                log.extend(recorder.take_chunk(mode.as_ref()));
            }
        }
        inputs.clear();
        for (seat, effect) in effects.drain(..) {
            match effect {
                Effect::Commit(Commit::Run(result)) => run_results.push(*result),
                Effect::Commit(commit) if commit.is_result() => other_results.push(commit),
                _ => continue,
            }
            inputs.push((seat, Input::ResultCommitted));
        }
    }
    if let Some(log) = &mut log {
        log.extend(recorder.finish(mode.as_ref()));
    }
    Ok(MatchResult {
        run_results,
        other_results,
        ticks: mode.tick(),
        digest: mode.digest(),
        log: log.unwrap_or_default(),
    })
}
