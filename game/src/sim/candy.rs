//! Candy Cannon balance simulation: bots play whole matches with no server.

use std::sync::Arc;

use protocol::{CandyView, Cell, CellSet};

use crate::content::{Content, Difficulty, TICK_RATE};
use crate::mode::setup::MatchSetup;
use crate::mode::{GameMode, Seat, ServerBot};
use crate::modes::arena::lobby::{CANDY_ID, LobbySettings};
use crate::modes::candy::{self, Candy};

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
        unreachable!("`CANDY_ID` builds a Candy Cannon match")
    };
    let mut setup = candy::Setup {
        roster: difficulties.iter().map(|&difficulty| ("Bot".into(), Some(difficulty))).collect(),
        ..defaults
    };
    let bots = MatchSetup::Candy(setup.clone()).bots();
    setup.roster[0].1 = None;
    (Candy::new(&setup, content.clone()).expect("there are 1 to 8 difficulties"), bots)
}

pub fn play_candy(difficulties: &[Difficulty], seed: u64, content: &Arc<Content>) -> CandyResult {
    let (mut candy, mut bots) = candy_with_bots(difficulties, seed, content);
    let view_of = |candy: &Candy| candy.view(Seat(0)).expect("no bot leaves");
    let start = view_of(&candy);
    let end_tick = start.card.span.end;
    let mut before_last_minute = view_of(&candy);
    let mut inputs = Vec::new();
    while candy.tick() < end_tick {
        for bot in &mut bots {
            bot.push_inputs(&candy, &mut inputs);
        }
        candy.step(&inputs, &mut Vec::new());
        inputs.clear();
        if candy.tick() + 60 * TICK_RATE == end_tick {
            before_last_minute = view_of(&candy);
        }
    }
    let end = view_of(&candy);
    let points = |view: &CandyView| view.state.players.iter().map(|player| player.score).sum::<u32>();
    let winner = end.state.players.iter().position(|player| player.place == 1).unwrap_or(0);
    CandyResult {
        winner,
        winning_start: start.state.players[winner].runner.cell,
        winning_score: end.state.players[winner].score,
        points: points(&end),
        last_minute_points: points(&end) - points(&before_last_minute),
        sticky_percent: 100 * end.sticky.count() / CellSet::FLOOR.count(),
    }
}
