//! The reports of `simulate candy`, `simulate delve` and `simulate arena`.

use std::fmt::Write;

use game::content::{Chain, Difficulty};
use game::modes::arena::ArenaResult;
use game::modes::candy::START_CELLS;
use game::sim::candy::{CandyResult, DelveResult};
use serde::Serialize;

use super::dungeon::{mean, percent};

/// Candy Cannon's statistics, from matches between eight equal bots and between bots of two difficulties.
#[derive(Serialize)]
pub(crate) struct CandyReport {
    matches: usize,
    /// Each start cell's wins, as a multiple of its fair share.
    start_cells: Vec<StartCell>,
    last_minute_percent: f64,
    winning_score: f64,
    sticky_percent: f64,
    duels: Vec<Matchup>,
}

#[derive(Serialize)]
struct StartCell {
    cell: [i8; 2],
    share: f64,
}

/// The results of four bots of one difficulty against four of another.
#[derive(Serialize)]
pub(crate) struct Matchup {
    better: &'static str,
    worse: &'static str,
    better_wins_percent: f64,
}

impl Matchup {
    /// Summarises matches in which the better bots have the even seats.
    pub fn new([better, worse]: [Difficulty; 2], results: &[&CandyResult]) -> Self {
        let better_wins_percent = percent(results.iter().map(|result| result.winner.is_multiple_of(2)));
        Self { better: better.name(), worse: worse.name(), better_wins_percent }
    }
}

impl CandyReport {
    pub fn new(results: &[&CandyResult], duels: Vec<Matchup>) -> Self {
        let start = |cell: protocol::Cell| {
            let wins = results.iter().filter(|result| result.winning_start == cell).count();
            StartCell {
                cell: [cell.0, cell.1],
                share: (100.0 * (wins * START_CELLS.len()) as f64 / results.len() as f64).round() / 100.0,
            }
        };
        Self {
            matches: results.len(),
            start_cells: START_CELLS.map(start).into(),
            last_minute_percent: mean(
                results.iter().map(|it| 100.0 * f64::from(it.last_minute_points) / f64::from(it.points.max(1))),
            ),
            winning_score: mean(results.iter().map(|result| result.winning_score.into())),
            sticky_percent: mean(results.iter().map(|result| result.sticky_percent.into())),
            duels,
        }
    }

    pub fn text(&self) -> Result<String, std::fmt::Error> {
        let Self { matches, last_minute_percent, winning_score, sticky_percent, .. } = self;
        let mut text = format!(
            "{matches} matches of eight Normal bots. The winner scores {winning_score:.0}, and the floor ends {sticky_percent:.0}% sticky.\n"
        );
        writeln!(
            text,
            "The last minute holds {last_minute_percent}% of the points.\n\nWins of each start cell, against its share:"
        )?;
        for StartCell { cell: [x, y], share } in &self.start_cells {
            writeln!(text, "{x:>2},{y:<2} {share:>5.2} {}", "#".repeat((share * 30.0) as usize))?;
        }
        writeln!(text)?;
        for Matchup { better, worse, better_wins_percent } in &self.duels {
            writeln!(text, "Four {better} bots beat four {worse} in {better_wins_percent}% of matches.")?;
        }
        Ok(text)
    }
}

#[derive(Serialize)]
pub(crate) struct DelveRow {
    chain: String,
    mean_seconds: u16,
    levels: u8,
    runs: usize,
    escape_percent: f64,
    slain_percent: f64,
    /// The mean length of the runs that escape.
    seconds: f64,
}

impl DelveRow {
    pub fn new(chain: &Chain, delves: &[&DelveResult]) -> Self {
        Self {
            chain: chain.id.clone(),
            mean_seconds: chain.mean_seconds,
            levels: chain.levels,
            runs: delves.len(),
            escape_percent: percent(delves.iter().map(|delve| delve.has_escaped)),
            slain_percent: percent(delves.iter().map(|delve| delve.was_killed)),
            seconds: mean(delves.iter().filter(|delve| delve.has_escaped).map(|delve| delve.seconds.into())),
        }
    }
}

pub(crate) fn delve_table(rows: &[DelveRow]) -> Result<String, std::fmt::Error> {
    let mut text = String::from("chain  mean s  levels   runs  escape   slain  seconds\n");
    for DelveRow { chain, mean_seconds, levels, runs, escape_percent, slain_percent, seconds } in rows {
        let bar = "#".repeat(*escape_percent as usize / 2);
        writeln!(
            text,
            "{chain:<6} {mean_seconds:>6} {levels:>7} {runs:>6} {escape_percent:>6.1}% {slain_percent:>6.1}% {seconds:>8.0} {bar}"
        )?;
    }
    Ok(text)
}

/// One arena game's statistics at its default settings, for a Normal bot among Normal bots.
#[derive(Serialize)]
pub(crate) struct GameRow {
    game: String,
    runs: usize,
    win_percent: f64,
    seconds: f64,
    crux: f64,
}

impl GameRow {
    pub fn new(game: &str, matches: &[&ArenaResult]) -> Self {
        Self {
            game: game.into(),
            runs: matches.len(),
            win_percent: percent(matches.iter().map(|it| it.podium.is_won)),
            seconds: mean(matches.iter().map(|it| it.seconds.into())),
            crux: mean(matches.iter().map(|it| it.crux.into())),
        }
    }
}

pub(crate) fn game_table(rows: &[GameRow]) -> Result<String, std::fmt::Error> {
    let mut text = String::from("game             runs     win  seconds   Crux\n");
    for GameRow { game, runs, win_percent, seconds, crux } in rows {
        writeln!(text, "{game:<14} {runs:>6} {win_percent:>6.1}% {seconds:>8.0} {crux:>6.0}")?;
    }
    Ok(text)
}
