//! The cross-platform determinism check. It prints the final hash of some complete runs, then a replay of each mode in
//! hex. The output must be identical on every machine.

use std::sync::Arc;

use game::content::Content;
use game::modes::tower::BotStyle;
use game::sim::headless;
use game::sim::tower::{self, TeamPreset};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let content = Arc::new(Content::embedded()?);
    let runs: [(u64, _, _, &[usize]); 3] =
        [(1, "unstable", "pve", &[1]), (2, "stable", "pve", &[2]), (3, "unstable", "pvpve", &[2, 1])];
    for (seed, portal, ruleset, parties) in runs {
        let setup = headless::run_setup(seed.into(), portal, ruleset, parties, true, &content);
        let heroes = setup.roster.len();
        let run = headless::play_dungeon(&setup, 3, &content)?;
        let kills: u32 = run.run_results.iter().map(|settlement| settlement.kills).sum();
        println!(
            "seed {seed}, {portal} {ruleset}, {heroes} heroes: {} ticks, {kills} kills, hash {:016x}",
            run.ticks, run.digest
        );
    }
    let climb = tower::climb(&content, TeamPreset::Best, 3, BotStyle::Careful, 1);
    println!("the Tower: {climb:?}");
    for (name, result) in headless::record_every_mode(&content)? {
        hex::encode(result.log)
            .as_bytes()
            .chunks(1000)
            .for_each(|part| println!("replay {name} {}", part.escape_ascii()));
    }
    Ok(())
}
