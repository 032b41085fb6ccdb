//! The `simulate` subcommand: measures balance by running bots against the real rules, on every core.

mod arena;
mod batch;
mod campaign;
mod candy;
mod choices;
mod dungeon;
mod tower;

use std::sync::Arc;

use anyhow::{Result, bail};
use game::content::Content;
use game::sim::dungeon::RunGoal;

use self::batch::Batch;
use self::dungeon::Selection;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mode {
    /// A hero equipped for each portal loots half its map, waits for early sealed chests, and avoids the boss
    Dungeon,
    /// The same hero stays until the boss is dead
    Boss,
    /// The same hero leaves at the first chance, or after half the map, or stays into a late stage of the collapse
    Stakes,
    /// The same hero keeps to each weapon family that its class favours
    Weapons,
    /// The same hero uses each of its class's abilities
    Abilities,
    /// The same hero starts with each boon, and with none
    Boons,
    /// The same hero, with each of its abilities and favoured weapon families, picks boons of each family when it can
    Builds,
    /// A new character plays until it can pay for the last portal that needs no quest
    Career,
    /// A new character follows its journal to the story's end
    Campaign,
    /// Squads of one and of three climb until they finish or stall, with animals from the starters to the best
    Tower,
    /// Eight bots play Candy Cannon: all of one difficulty, and then four of one against four of another
    Candy,
    /// A bot plays the arena's Delve at each of its paces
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
    let batch = &Batch { runs: options.runs, first_seed: options.seed, json: options.json };
    let selection = || Selection::new(options.class.as_deref(), options.portal.as_deref(), content);
    match options.mode {
        Mode::Dungeon => dungeon::simulate_runs(batch, &selection()?, RunGoal::Middling, content),
        Mode::Boss => dungeon::simulate_runs(batch, &selection()?, RunGoal::KillBoss, content),
        Mode::Stakes => choices::simulate(batch, &selection()?, choices::stakes, content),
        Mode::Weapons => choices::simulate(batch, &selection()?, choices::weapons, content),
        Mode::Abilities => choices::simulate(batch, &selection()?, choices::abilities, content),
        Mode::Boons => choices::simulate(batch, &selection()?, choices::boons, content),
        Mode::Builds => choices::simulate(batch, &selection()?, choices::builds, content),
        Mode::Career => dungeon::simulate_careers(batch, &selection()?, content),
        Mode::Campaign if options.portal.is_some() => bail!("--portal is not for a campaign, which uses them all"),
        Mode::Campaign => campaign::simulate(batch, &selection()?, content),
        _ if options.class.is_some() || options.portal.is_some() => {
            bail!("--class and --portal are only for the portals' dungeons")
        }
        Mode::Tower => tower::simulate(batch, content),
        Mode::Candy => candy::simulate(batch, content),
        Mode::Delve => arena::simulate_delves(batch, content),
        Mode::Arena => arena::simulate_games(batch, content),
    }
}
