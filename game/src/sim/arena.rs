//! Arena balance simulation: a bot plays the lobby's games with no server.

use std::sync::Arc;

use super::headless;
use crate::content::{Content, Difficulty};
use crate::core::rng::Seed;
use crate::mode::Commit;
use crate::mode::setup::MatchSetup;
use crate::modes::arena::ArenaResult;
use crate::modes::arena::lobby::{self, LobbySettings};

/// Statistics from one simulated Delve, the arena game of fetching a treasure before a hidden deadline.
pub struct DelveResult {
    /// Whether the hero escaped with the treasure.
    pub is_won: bool,
    /// Whether the hero was killed before the deadline collapsed the dungeon.
    pub was_killed: bool,
    pub seconds: u32,
}

/// Plays an arena match in which a Normal bot stands in for the only human. The seed selects the class.
pub fn play_arena_match(settings: &LobbySettings, seed: u64, content: &Arc<Content>) -> ArenaResult {
    let classes = content.classes_in_order();
    let human = headless::new_character(classes[seed as usize % classes.len()].0, 0);
    let setup = settings.build_match(vec![human], seed.into(), content);
    let played = headless::run(&setup, |setup, seat| setup.bot(seat, Difficulty::Normal), None, content)
        .expect("a lobby builds a valid setup");
    match played.other_results.into_iter().next() {
        Some(Commit::Arena(result)) => *result,
        _ => unreachable!("an arena match gives each human an arena result"),
    }
}

/// Plays an arena game that has a hidden, random deadline. `chain` is the index of the `chains.toml` entry that sets
/// its mean.
pub fn play_delve(game: &str, chain: usize, seed: u64, content: &Arc<Content>) -> DelveResult {
    let settings = LobbySettings { choices: vec![chain], ..LobbySettings::new(game, content) };
    let ArenaResult { podium, seconds, was_slain, .. } = play_arena_match(&settings, seed, content);
    DelveResult { is_won: podium.is_won, was_killed: was_slain, seconds }
}

/// Returns each game's id, with a match of it for one human at the default settings.
pub(super) fn sample_matches(seed: Seed, content: &Content) -> impl Iterator<Item = (&str, MatchSetup)> {
    let human = headless::new_character(content.classes_in_order()[0].0, 0);
    let build = move |game| (game, LobbySettings::new(game, content).build_match(vec![human.clone()], seed, content));
    lobby::game_ids(content).into_iter().map(build)
}
