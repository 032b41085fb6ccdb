//! The `verify` subcommand: re-runs a replay, and checks its seed's derivation and its outcome.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use game::content::Content;
use game::core::text::format_duration;
use game::mode::replay::{Replayed, verify};
use game::mode::{Block, ChainEvent};

#[derive(clap::Args)]
pub struct Options {
    /// A file from replays/ in a data folder
    replay: PathBuf,
}

/// Runs the subcommand, and returns the text to print.
pub fn run(Options { replay }: &Options, content: Arc<Content>) -> Result<String> {
    let log = std::fs::read(replay).with_context(|| format!("cannot read {}", replay.display()))?;
    let replayed = verify(&log, content.clone()).with_context(|| format!("{} does not verify", replay.display()))?;
    let Replayed { header, mode, .. } = &replayed;
    let duration = format_duration(mode.tick() / mode.tick_rate());
    let mut text = format!("{}, {duration}\n", header.setup.title(&content));
    for (label, bytes) in
        [("pledge", header.commitment), ("secret", header.reveal.secret), ("seed", header.reveal.seed())]
    {
        writeln!(text, "{label:<7} {}", hex::encode(bytes))?;
    }
    for (seat, (name, value)) in header.setup.names().iter().zip(&header.reveal.values).enumerate() {
        writeln!(text, "seat {seat}  {} {name}", value.map_or("no value".into(), hex::encode))?;
    }
    for (tick, event) in &replayed.chain_events {
        let time = format_duration(tick / mode.tick_rate());
        match event {
            ChainEvent::Block(Block { height, hash }) => {
                writeln!(text, "block   {} {height} at {time}", hex::encode(hash))?
            }
            ChainEvent::Lost => writeln!(text, "the chain went quiet at {time}, and the seed took over")?,
        }
    }
    for line in replayed.describe_outcome() {
        writeln!(text, "{line}")?;
    }
    Ok(text + "The pledge, the seed, every tick and the outcome agree.\n")
}
