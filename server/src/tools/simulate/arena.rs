//! `simulate delve` and `simulate arena`: plays bots through the arena's games, and formats the results.

use std::fmt::Write;
use std::sync::Arc;

use anyhow::{Context, Result};
use game::content::{Chain, Content, Deadline};
use game::modes::arena::ArenaResult;
use game::modes::arena::lobby::{self, LobbySettings};
use game::sim::arena::{DelveResult, play_arena_match, play_delve};
use serde::Serialize;

use super::batch::{Batch, mean, percent};

pub(super) fn simulate_delves(batch: &Batch, content: &Arc<Content>) -> Result<String> {
    let deadline = |id: &str| Some(&content.rulesets.get(id)?.arena.as_ref()?.deadline);
    let game = lobby::game_ids(content).into_iter().find(|id| matches!(deadline(id), Some(Deadline::Chain)));
    let game = game.context("no ruleset has a chain for its deadline")?;
    let row = |(index, chain): (usize, &Chain)| {
        DelveRow::new(chain, &batch.run(&chain.id, |seed| play_delve(game, index, seed, content)))
    };
    let rows: Vec<_> = content.chains.chain.iter().enumerate().map(row).collect();
    batch.format(&rows, delve_table)
}

pub(super) fn simulate_games(batch: &Batch, content: &Arc<Content>) -> Result<String> {
    let games = lobby::game_ids(content);
    let play = |game: &str, seed| play_arena_match(&LobbySettings::new(game, content), seed, content);
    let matches = batch.run_cases("matches", &games, play);
    let row = |game: &&str| {
        let results: Vec<_> = matches.iter().filter(|(id, _)| id == game).map(|(_, result)| result).collect();
        GameRow::new(game, &results)
    };
    let rows: Vec<_> = games.iter().map(row).collect();
    batch.format(&rows, game_table)
}

#[derive(Serialize)]
struct DelveRow {
    chain: String,
    mean_seconds: u16,
    levels: u8,
    runs: usize,
    escape_percent: f64,
    slain_percent: f64,
    /// The mean duration of the runs in which the bot escapes.
    seconds: f64,
}

impl DelveRow {
    fn new(chain: &Chain, delves: &[DelveResult]) -> Self {
        Self {
            chain: chain.id.clone(),
            mean_seconds: chain.mean_seconds,
            levels: chain.levels,
            runs: delves.len(),
            escape_percent: percent(delves.iter().map(|delve| delve.is_won)),
            slain_percent: percent(delves.iter().map(|delve| delve.was_killed)),
            seconds: mean(delves.iter().filter(|delve| delve.is_won).map(|delve| delve.seconds.into())),
        }
    }
}

fn delve_table(rows: &[DelveRow]) -> Result<String, std::fmt::Error> {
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

/// One arena game's statistics at its default settings. A Normal bot takes the human's seat, and the figures are that
/// bot's.
#[derive(Serialize)]
struct GameRow {
    game: String,
    runs: usize,
    win_percent: f64,
    seconds: f64,
    crux: f64,
}

impl GameRow {
    fn new(game: &str, matches: &[&ArenaResult]) -> Self {
        Self {
            game: game.into(),
            runs: matches.len(),
            win_percent: percent(matches.iter().map(|it| it.podium.is_won)),
            seconds: mean(matches.iter().map(|it| it.seconds.into())),
            crux: mean(matches.iter().map(|it| it.crux.into())),
        }
    }
}

fn game_table(rows: &[GameRow]) -> Result<String, std::fmt::Error> {
    let mut text = String::from("game             runs     win  seconds   Crux\n");
    for GameRow { game, runs, win_percent, seconds, crux } in rows {
        writeln!(text, "{game:<14} {runs:>6} {win_percent:>6.1}% {seconds:>8.0} {crux:>6.0}")?;
    }
    Ok(text)
}
