//! How a bot in the starter kit fares at each portal: alone, with bot allies, and against bot rivals.

use std::collections::BTreeMap;
use std::sync::Arc;

use blackthorn_game::content::Content;
use blackthorn_game::mode::Settlement;
use blackthorn_game::trial;
use protocol::Fate;

const RUNS: u64 = 200;
/// About half of a small map's chests.
const GREED: usize = 6;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let content = Arc::new(Content::embedded()?);
    for portal in ["unstable", "stable"] {
        for (ruleset, bots) in [("pve", false), ("pve", true), ("pvpve", true)] {
            let (mut extracted, mut killers) = (Vec::new(), BTreeMap::<String, u32>::new());
            for seed in 0..RUNS {
                let setup = trial::muster(seed.into(), portal, ruleset, &[1], bots, &content);
                for settlement in trial::play(&setup, GREED, &content)?.settlements {
                    match settlement.fate {
                        Fate::Died { killer } if killer.ends_with("(bot)") => {
                            *killers.entry("A rival".into()).or_default() += 1
                        }
                        Fate::Died { killer } => *killers.entry(killer).or_default() += 1,
                        _ => extracted.push(settlement),
                    }
                }
            }
            let mean =
                |of: fn(&Settlement) -> u32| extracted.iter().map(of).sum::<u32>() / extracted.len().max(1) as u32;
            let company = if bots { "with bots" } else { "alone" };
            println!("{portal} {ruleset} {company}: {} of {RUNS} extract; deaths {killers:?}", extracted.len());
            println!(
                "  a mean extraction: {} s, {} kills, {} Crux, {} Aether",
                mean(|run| run.seconds),
                mean(|run| run.kills),
                mean(|run| run.crux),
                mean(|run| run.aether),
            );
        }
    }
    Ok(())
}
