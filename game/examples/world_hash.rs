//! Prints the final hash of some whole runs. The output must be the same on every machine.

use std::sync::Arc;

use blackthorn_game::content::Content;
use blackthorn_game::trial;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let content = Arc::new(Content::embedded()?);
    for (seed, portal, heroes) in [(1, "unstable", 1), (2, "unstable", 1), (3, "stable", 2)] {
        let mut setup = trial::first_run(seed.into(), portal, &content);
        setup.roster = vec![setup.roster[0].clone(); heroes];
        let run = trial::play(&setup, 3, &content)?;
        let kills: u32 = run.settlements.iter().map(|settlement| settlement.kills).sum();
        println!(
            "seed {seed}, {portal}, {heroes} heroes: {} ticks, {kills} kills, hash {:016x}",
            run.ticks, run.digest
        );
    }
    Ok(())
}
