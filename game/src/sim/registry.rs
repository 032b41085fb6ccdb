//! The registry of sample matches: one of every mode, for the tests that must cover them all.

use std::sync::Arc;

use super::headless::{self, MatchResult};
use super::{arena, tower};
use crate::content::{Content, Difficulty};
use crate::core::rng::Seed;
use crate::mode::SetupError;
use crate::mode::setup::MatchSetup;
use crate::modes::tower::BotStyle;

/// Returns a named match, with one human and the default bots, for each of the first portal's rulesets, each arena game
/// and the Tower.
pub fn sample_matches(content: &Content) -> Vec<(&str, MatchSetup)> {
    let seed = Seed::from(1);
    let portal = &content.portals[0];
    let run = |ruleset| MatchSetup::Dungeon(headless::run_setup(seed, &portal.id, ruleset, &[1], true, content));
    let mut matches: Vec<_> = portal.rulesets.iter().map(|id| (id.as_str(), run(id))).collect();
    matches.extend(arena::sample_matches(seed, content));
    matches.push(("tower", MatchSetup::Tower(tower::sample_battle(seed, content))));
    matches
}

/// Plays and records each of the [`sample_matches`], and returns the results with their names.
pub fn record_every_mode(content: &Arc<Content>) -> Result<Vec<(String, MatchResult)>, SetupError> {
    let play = |setup| headless::record(setup, |setup, seat| setup.bot(seat, Difficulty::Normal), content);
    sample_matches(content).into_iter().map(|(name, setup)| Ok((name.into(), play(setup)?))).collect()
}

/// Plays some longer runs and a whole Tower climb, and describes how each ended, with its digest.
pub fn sample_results(content: &Arc<Content>) -> Result<Vec<String>, SetupError> {
    let runs: [(u64, _, _, &[usize]); 3] =
        [(1, "unstable", "pve", &[1]), (2, "stable", "pve", &[2]), (3, "unstable", "pvpve", &[2, 1])];
    let mut lines = Vec::new();
    for (seed, portal, ruleset, parties) in runs {
        let setup = headless::run_setup(seed.into(), portal, ruleset, parties, true, content);
        let MatchResult { ticks, digest, run_results, .. } = headless::play_dungeon(&setup, 3, content)?;
        let heroes = setup.roster.len();
        let kills: u32 = run_results.iter().map(|result| result.kills).sum();
        lines.push(format!(
            "seed {seed}, {portal} {ruleset}, {heroes} heroes: {ticks} ticks, {kills} kills, hash {digest:016x}"
        ));
    }
    let climb = tower::climb(content, tower::TeamPreset::Best, 3, BotStyle::Careful, 1);
    lines.push(format!("the Tower: {climb:?}"));
    Ok(lines)
}
