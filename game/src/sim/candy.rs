//! Arena balance simulation: bots play Candy Cannon, the Delve and other arena games with no server.

use std::sync::Arc;

use protocol::{Cell, CellSet};

use crate::content::{Content, Difficulty, TICK_RATE};
use crate::mode::setup::MatchSetup;
use crate::mode::{GameMode, Seat, ServerBot};
use crate::modes::arena::ArenaResult;
use crate::modes::arena::lobby::{CANDY_ID, LobbySettings};
use crate::modes::candy::{self, Candy};
use crate::sim::headless;

/// Statistics from one simulated Candy Cannon match.
pub struct CandyResult {
    pub winner: usize,
    pub winning_start: Cell,
    pub winning_score: u32,
    /// All players' points in the whole match.
    pub points: u32,
    pub last_minute_points: u32,
    /// The percentage of the floor that candy covers at the end.
    pub sticky_percent: u32,
}

/// Statistics from one simulated Delve.
pub struct DelveResult {
    /// Whether the hero escaped with the treasure.
    pub has_escaped: bool,
    /// Whether the hero was killed before the collapse.
    pub was_killed: bool,
    pub seconds: u32,
}

/// Creates a Candy Cannon match with default settings and a bot for each seat. Seat 0 counts as a human, so it receives
/// events.
pub fn candy_with_bots(
    difficulties: &[Difficulty],
    seed: u64,
    content: &Arc<Content>,
) -> (Candy, Vec<Box<dyn ServerBot>>) {
    let MatchSetup::Candy(defaults) =
        LobbySettings::new(CANDY_ID, content).build_match(Vec::new(), seed.into(), content)
    else {
        unreachable!("it is Candy Cannon")
    };
    let setup = candy::Setup {
        roster: difficulties.iter().map(|&difficulty| ("Bot".into(), Some(difficulty))).collect(),
        ..defaults
    };
    let (bots, mut setup) = (MatchSetup::Candy(setup.clone()).bots(), setup);
    setup.roster[0].1 = None;
    (Candy::new(&setup, content.clone()).expect("there are 1 to 8 skills"), bots)
}

pub fn play_candy(difficulties: &[Difficulty], seed: u64, content: &Arc<Content>) -> CandyResult {
    let ((mut candy, mut bots), mut inputs) = (candy_with_bots(difficulties, seed, content), Vec::new());
    let view_of = |candy: &Candy| candy.view(Seat(0)).expect("nobody leaves");
    let (start, mut late) = (view_of(&candy), view_of(&candy));
    while candy.tick() < start.card.span.1 {
        bots.iter_mut().for_each(|bot| bot.push_inputs(&candy, &mut inputs));
        candy.step(&inputs, &mut Vec::new());
        inputs.clear();
        if candy.tick() + 60 * TICK_RATE == start.card.span.1 {
            late = view_of(&candy);
        }
    }
    let (end, points) =
        (view_of(&candy), |view: &protocol::CandyView| view.state.players.iter().map(|it| it.score).sum::<u32>());
    let winner = end.state.players.iter().position(|player| player.place == 1).unwrap_or(0);
    CandyResult {
        winner,
        winning_start: start.state.players[winner].runner.cell,
        winning_score: end.state.players[winner].score,
        points: points(&end),
        last_minute_points: points(&end) - points(&late),
        sticky_percent: 100 * end.sticky.count() / CellSet::FLOOR.count(),
    }
}

/// Plays an arena match in which a Normal bot stands in for the only human. The seed selects the class.
pub fn play_arena_match(settings: &LobbySettings, seed: u64, content: &Arc<Content>) -> ArenaResult {
    let classes = content.classes_in_order();
    let setup = settings.build_match(
        vec![headless::new_character(classes[seed as usize % classes.len()].0, 0)],
        seed.into(),
        content,
    );
    let result = headless::run(&setup, |setup, seat| setup.bot(seat, Difficulty::Normal), None, content)
        .expect("a plan can be played");
    result.arena_results.into_iter().next().expect("every match is placed").1
}

/// Plays a game whose deadline is `Deadline::Chain`. `chain` is an index into `chains.toml`.
pub fn play_delve(game: &str, chain: usize, seed: u64, content: &Arc<Content>) -> DelveResult {
    let ArenaResult { podium, seconds, .. } =
        play_arena_match(&LobbySettings { choices: vec![chain], ..LobbySettings::new(game, content) }, seed, content);
    DelveResult {
        has_escaped: podium.is_won,
        was_killed: podium.heading == crate::modes::dungeon::SLAIN_HEADING,
        seconds,
    }
}
