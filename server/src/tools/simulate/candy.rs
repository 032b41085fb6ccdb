//! `simulate candy`: plays Candy Cannon matches between bots, and formats the results.

use std::fmt::Write;
use std::sync::Arc;

use anyhow::Result;
use game::content::{Content, Difficulty};
use game::modes::candy::START_CELLS;
use game::sim::candy::{CandyResult, play_candy};
use serde::Serialize;

use super::batch::{Batch, mean, percent};

pub(super) fn simulate(batch: &Batch, content: &Arc<Content>) -> Result<String> {
    let play = |pair: [Difficulty; 2]| batch.run("matches", |seed| play_candy(&pair.repeat(4), seed, content));
    let duels = [[Difficulty::Hard, Difficulty::Normal], [Difficulty::Normal, Difficulty::Easy]]
        .map(|pair| Matchup::new(pair, &play(pair)));
    let report = CandyReport::new(&play([Difficulty::Normal; 2]), duels.into());
    batch.format(&[&report], |_| report.text())
}

/// Candy Cannon's statistics, from matches between eight equal bots and between bots of two difficulties.
#[derive(Serialize)]
struct CandyReport {
    matches: usize,
    /// Each start cell's wins, as a multiple of the mean over all start cells.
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
struct Matchup {
    better: &'static str,
    worse: &'static str,
    better_wins_percent: f64,
}

impl Matchup {
    /// Summarises matches in which the better bots have the even seats.
    fn new([better, worse]: [Difficulty; 2], results: &[CandyResult]) -> Self {
        let better_wins_percent = percent(results.iter().map(|result| result.winner.is_multiple_of(2)));
        Self { better: better.name(), worse: worse.name(), better_wins_percent }
    }
}

impl CandyReport {
    fn new(results: &[CandyResult], duels: Vec<Matchup>) -> Self {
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

    fn text(&self) -> Result<String, std::fmt::Error> {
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
