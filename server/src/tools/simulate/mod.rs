//! The `simulate` subcommand: measures balance by running bots against the real rules, on every core.

pub(crate) mod arena;
pub(crate) mod dungeon;
pub(crate) mod tower;

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use game::content::{Chain, Content, Deadline, Difficulty};
use game::modes::arena::lobby::{self, LobbySettings};
use game::sim;
use game::sim::candy;
use game::sim::dungeon::BotGoal;
use indicatif::{ParallelProgressIterator, ProgressStyle};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use self::arena::{CandyReport, DelveRow, GameRow, Matchup};
use self::dungeon::{CareerRow, DungeonRow, career_table, table_and_chart};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Mode {
    /// A hero equipped for each portal loots half its map, and avoids the boss
    #[value(alias = "dungeons")]
    Dungeon,
    /// The same hero stays until the boss is dead
    Boss,
    /// A new character plays until it can pay for the last portal
    Career,
    /// Squads of one and of three climb until they finish or stall, with animals from the starters to the best
    Tower,
    /// Eight bots play Candy Cannon: all of one difficulty, and then four of one against four of another
    Candy,
    /// A bot goes for the treasure, at each pace
    Delve,
    /// Each of the arena's games, at its default settings
    Arena,
}

#[derive(clap::Args)]
pub struct Options {
    mode: Mode,

    /// The number of runs for each row
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    runs: u32,

    /// Only this portal
    #[arg(long, value_name = "ID")]
    portal: Option<String>,

    /// Only this class
    #[arg(long, value_name = "ID")]
    class: Option<String>,

    /// The first run's seed; the others count up from it
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,

    /// Print one JSON object instead of a table and a chart
    #[arg(long)]
    json: bool,
}

/// Runs the subcommand, and returns the text to print. The same options and content always give the same results.
pub fn run(options: &Options, content: &Arc<Content>) -> Result<String> {
    if matches!(options.mode, Mode::Dungeon | Mode::Boss | Mode::Career) {
        return simulate_dungeons(options, content);
    }
    ensure!(
        options.class.is_none() && options.portal.is_none(),
        "--class and --portal are only for the portals' dungeons"
    );
    match options.mode {
        Mode::Candy => simulate_candy(options, content),
        Mode::Delve => simulate_delve(options, content),
        Mode::Arena => simulate_arena(options, content),
        _ => simulate_tower(options, content),
    }
}

fn simulate_tower(options: &Options, content: &Arc<Content>) -> Result<String> {
    let row = |scenario: tower::Scenario| {
        let climbs = run_parallel(options, &scenario.label(), &[""], |_, seed| scenario.climb(content, seed));
        tower::TowerRow::new(scenario, &results_of_group("all", &climbs))
    };
    format_rows(options, &tower::SCENARIOS.map(row), tower::table_and_chart)
}

fn simulate_delve(options: &Options, content: &Arc<Content>) -> Result<String> {
    let deadline = |id: &str| Some(&content.rulesets.get(id)?.arena.as_ref()?.deadline);
    let game = lobby::game_ids(content).into_iter().find(|id| matches!(deadline(id), Some(Deadline::Chain)));
    let game = game.context("no ruleset has a chain for its deadline")?;
    let row = |(index, chain): (usize, &Chain)| {
        let delves = run_parallel(options, &chain.id, &[""], |_, seed| candy::play_delve(game, index, seed, content));
        DelveRow::new(chain, &results_of_group("all", &delves))
    };
    format_rows(options, &content.chains.chain.iter().enumerate().map(row).collect::<Vec<_>>(), arena::delve_table)
}

fn simulate_arena(options: &Options, content: &Arc<Content>) -> Result<String> {
    let play_match = |game: &str, seed| candy::play_arena_match(&LobbySettings::new(game, content), seed, content);
    let games = lobby::game_ids(content);
    let matches = run_parallel(options, "matches", &games, play_match);
    let rows: Vec<_> = games.iter().map(|game| GameRow::new(game, &results_of_group(game, &matches))).collect();
    format_rows(options, &rows, arena::game_table)
}

fn format_rows<Row: Serialize>(
    options: &Options,
    rows: &[Row],
    text: fn(&[Row]) -> Result<String, std::fmt::Error>,
) -> Result<String> {
    Ok(if options.json { format!("{}\n", json!({ "rows": rows })) } else { text(rows)? })
}

fn simulate_candy(options: &Options, content: &Arc<Content>) -> Result<String> {
    let play_matches = |pair: [Difficulty; 2]| {
        run_parallel(options, "matches", &[""], |_, seed| candy::play_candy(&pair.repeat(4), seed, content))
    };
    let duels = [[Difficulty::Hard, Difficulty::Normal], [Difficulty::Normal, Difficulty::Easy]]
        .map(|pair| Matchup::new(pair, &results_of_group("all", &play_matches(pair))));
    let report = CandyReport::new(&results_of_group("all", &play_matches([Difficulty::Normal; 2])), duels.into());
    Ok(if options.json { format!("{}\n", json!({ "rows": [report] })) } else { report.text()? })
}

fn simulate_dungeons(options: &Options, content: &Arc<Content>) -> Result<String> {
    let classes =
        select_ids("class", content.classes_in_order().into_iter().map(|(id, _)| id.as_str()), &options.class)?;
    let portals = select_ids("portal", content.portals.iter().map(|portal| portal.id.as_str()), &options.portal)?;
    let groups: Vec<&str> = classes.iter().copied().chain((classes.len() > 1).then_some("all")).collect();
    if options.mode == Mode::Career {
        ensure!(content.portals.len() >= 3, "a career needs content with at least three portals");
        let careers =
            run_parallel(options, "careers", &classes, |class, seed| sim::dungeon::career(content, class, seed));
        let rows: Vec<_> =
            groups.iter().map(|group| CareerRow::new(group, &results_of_group(group, &careers))).collect();
        return format_rows(options, &rows, career_table);
    }
    let goal = if options.mode == Mode::Boss { BotGoal::KillBoss } else { BotGoal::LootHalfMap };
    let mut rows = Vec::new();
    for portal in portals.into_iter().filter_map(|id| content.portal(id)) {
        let runs = run_parallel(options, &portal.name, &classes, |class, seed| {
            sim::dungeon::run(content, portal, class, goal, seed)
        });
        rows.extend(groups.iter().map(|group| DungeonRow::new(portal, group, &results_of_group(group, &runs))));
    }
    format_rows(options, &rows, table_and_chart)
}

fn select_ids<'a>(kind: &str, ids: impl Iterator<Item = &'a str>, wanted: &Option<String>) -> Result<Vec<&'a str>> {
    let ids: Vec<_> = ids.collect();
    let Some(wanted) = wanted else { return Ok(ids) };
    ensure!(ids.contains(&wanted.as_str()), "there is no {kind} \"{wanted}\"; choose from {}", ids.join(", "));
    Ok(ids.into_iter().filter(|id| id == wanted).collect())
}

/// Runs `run_one` for each class and seed, in parallel. Every class plays the same seeds. The progress bar is drawn
/// only on a terminal.
fn run_parallel<'a, T: Send>(
    options: &Options,
    label: &str,
    classes: &[&'a str],
    run_one: impl Fn(&str, u64) -> T + Sync,
) -> Vec<(&'a str, T)> {
    let seeds = (0..options.runs).map(|run| u64::from(options.seed) + u64::from(run));
    let jobs: Vec<_> = seeds.flat_map(|seed| classes.iter().map(move |&class| (class, seed))).collect();
    let style = ProgressStyle::with_template("{msg:10} {wide_bar} {pos}/{len}, {eta} left");
    let jobs = jobs.into_par_iter().progress_with_style(style.expect("the template is well formed"));
    jobs.with_message(label.to_owned()).map(|(class, seed)| (class, run_one(class, seed))).collect()
}

fn results_of_group<'a, T>(group: &str, results: &'a [(&str, T)]) -> Vec<&'a T> {
    results.iter().filter(|(class, _)| group == "all" || group == *class).map(|(_, result)| result).collect()
}
