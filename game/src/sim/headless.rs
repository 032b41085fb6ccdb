//! Headless matches: bots play a whole match with no server, as fast as possible.

use std::sync::Arc;

use protocol::{ItemId, SeedReveal};

use crate::content::{Content, Difficulty};
use crate::core::rng::{Rng, RngStream, Seed};
use crate::mode::replay::{Header, Recorder};
use crate::mode::setup::MatchSetup;
use crate::mode::teams::RosterBuilder;
use crate::mode::{Commit, Effect, Effects, Input, Seat, ServerBot, SetupError};
use crate::modes::arena::ArenaResult;
use crate::modes::arena::lobby::{self, LobbySettings};
use crate::modes::dungeon::bot::Bot;
use crate::modes::dungeon::{RunResult, Setup};
use crate::modes::tower;
use crate::progression::character::CharacterSetup;
use crate::progression::item::Item;

pub struct MatchResult {
    /// The dungeon results of the human seats (played by stand-in bots), in the order that they left.
    pub run_results: Vec<RunResult>,
    /// The arena results of the human seats, in the same order.
    pub arena_results: Vec<(Seat, ArenaResult)>,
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
    let (name, class, look) = (format!("Hero {}", seat + 1), class.into(), seat % 4);
    CharacterSetup {
        name,
        bot: false,
        class,
        look,
        team: 0,
        experience: 0,
        perks: Vec::new(),
        potions: 1,
        worn: Vec::new(),
    }
}

/// Plays and records a dungeon run. A bot plays each human seat, and opens `chest_quota` chests before it leaves.
pub fn play_dungeon(setup: &Setup, chest_quota: usize, content: &Arc<Content>) -> Result<MatchResult, SetupError> {
    let match_setup = MatchSetup::Dungeon(setup.clone());
    record(match_setup, |_, seat| Bot::new(setup.seed.for_seat(seat.0), chest_quota).in_seat(seat), content)
}

/// Plays and records a match as a server would: the setup's seed is the commit-reveal secret, and each human seat
/// contributes a value.
pub fn record(
    match_setup: MatchSetup,
    make_stand_in: impl Fn(&MatchSetup, Seat) -> Box<dyn ServerBot>,
    content: &Arc<Content>,
) -> Result<MatchResult, SetupError> {
    let (secret, humans) = (match_setup.seed().0, match_setup.human_seats());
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
    let (mut mode, humans) = (match_setup.start(content.clone())?, match_setup.human_seats());
    let mut inputs: Vec<_> = humans.iter().map(|&seat| (seat, Input::Connected)).collect();
    let mut players: Vec<Box<dyn ServerBot>> =
        humans.iter().map(|&seat| make_stand_in(match_setup, seat)).chain(match_setup.bots()).collect();
    let (mut recorder, mut effects, mut run_results, mut arena_results) =
        (Recorder::default(), Effects::new(), Vec::new(), Vec::new());
    while !mode.is_over() {
        players.iter_mut().for_each(|player| player.push_inputs(mode.as_ref(), &mut inputs));
        mode.step(&inputs, &mut effects);
        if let Some(log) = &mut log {
            recorder.record(&inputs, &effects);
            if mode.tick().is_multiple_of(300) {
                log.extend(recorder.take_chunk(mode.as_ref()));
            }
        }
        inputs.clear();
        for (seat, effect) in effects.drain(..) {
            let Effect::Commit(commit) = effect else { continue };
            match commit {
                Commit::Run(result) => run_results.push(*result),
                Commit::Arena(result) => arena_results.push((seat, *result)),
                Commit::Battle(_) => {}
                Commit::PotionSpent | Commit::Sale(_) => continue,
            }
            inputs.push((seat, Input::ResultCommitted));
        }
    }
    let log = log.map(|log| [log, recorder.finish(mode.as_ref())].concat()).unwrap_or_default();
    Ok(MatchResult { run_results, arena_results, ticks: mode.tick(), digest: mode.digest(), log })
}

/// Plays and records each of the [`sample_matches`], and returns the results with their names.
pub fn record_every_mode(content: &Arc<Content>) -> Result<Vec<(String, MatchResult)>, SetupError> {
    let play =
        |match_setup| record(match_setup, |match_setup, seat| match_setup.bot(seat, Difficulty::Normal), content);
    sample_matches(content).into_iter().map(|(name, match_setup)| Ok((name.into(), play(match_setup)?))).collect()
}

/// Returns a named match for each mode and ruleset, with one human and the default bots.
pub fn sample_matches(content: &Content) -> Vec<(&str, MatchSetup)> {
    let (seed, class) = (Seed::from(1), content.classes_in_order()[0].0);
    let portal = &content.portals[0];
    let runs = portal
        .rulesets
        .iter()
        .map(|id| (&**id, MatchSetup::Dungeon(run_setup(seed, &portal.id, id, &[1], true, content))));
    let arena_match =
        |game| (game, LobbySettings::new(game, content).build_match(vec![new_character(class, 0)], seed, content));
    let squad = vec![crate::sim::tower::player_setup(
        crate::sim::tower::TeamPreset::Starter,
        content,
        &mut Rng::new(seed, RngStream::Roster),
    )];
    let battle = ("tower", MatchSetup::Tower(tower::Setup { seed, floor: 4, squad }));
    runs.chain(lobby::game_ids(content).into_iter().map(arena_match)).chain([battle]).collect()
}
