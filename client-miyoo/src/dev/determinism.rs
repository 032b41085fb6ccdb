//! `--determinism`: bots play fixed seeds, and the report must be the same on every processor.

use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use game::content::Content;
use game::sim::registry;

/// The most bytes of a replay that one line of output holds.
const BYTES_PER_LINE: usize = 500;

/// Prints the results of some whole runs, and then a replay of each mode in hex.
pub fn run(output: &mut impl Write) -> Result<()> {
    let content = Arc::new(Content::embedded()?);
    for line in registry::sample_results(&content)? {
        writeln!(output, "{line}")?;
    }
    for (name, result) in registry::record_every_mode(&content)? {
        for part in result.log.chunks(BYTES_PER_LINE) {
            writeln!(output, "replay {name} {}", hex::encode(part))?;
        }
    }
    Ok(())
}
