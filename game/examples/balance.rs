//! How a bot in the starter kit fares, alone, at each open portal.

use std::collections::BTreeMap;
use std::sync::Arc;

use blackthorn_game::content::Content;
use blackthorn_game::mode::Settlement;
use blackthorn_game::trial;
use protocol::Fate;

const RUNS: u64 = 500;
/// About half of a small map's chests.
const GREED: usize = 6;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let content = Arc::new(Content::embedded()?);
    for portal in content.portals.iter().filter(|portal| !portal.rulesets.is_empty()) {
        let (mut extracted, mut killers) = (Vec::new(), BTreeMap::<String, u32>::new());
        for seed in 0..RUNS {
            let setup = trial::first_run(seed.into(), &portal.id, &content);
            for settlement in trial::play(&setup, GREED, &content)?.settlements {
                match settlement.fate {
                    Fate::Died { killer } => *killers.entry(killer).or_default() += 1,
                    _ => extracted.push(settlement),
                }
            }
        }
        let mean = |of: fn(&Settlement) -> u32| extracted.iter().map(of).sum::<u32>() / extracted.len().max(1) as u32;
        println!("{}: {} of {RUNS} extract; deaths {killers:?}", portal.name, extracted.len());
        println!(
            "  a mean extraction: {} s, {} kills, {} Crux, {} Aether",
            mean(|run| run.seconds),
            mean(|run| run.kills),
            mean(|run| run.crux),
            mean(|run| run.aether),
        );
    }
    Ok(())
}
