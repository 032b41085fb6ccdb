//! `Setup`: what a dungeon is started from. A replay's header stores it.

use protocol::ItemId;
use serde::{Deserialize, Serialize};

use crate::content::{Content, Difficulty};
use crate::core::rng::Seed;
use crate::progression::character::{CharacterSetup, LevelProgress};

pub const MAX_HEROES: usize = 8;
/// The number of item ids reserved for a run. No dungeon comes near dropping that many items.
pub const ITEM_IDS_PER_RUN: i64 = 1 << 16;

/// Everything, besides the content, that a dungeon is generated from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub seed: Seed,
    pub ruleset: String,
    pub portal: String,
    /// The first of the [`ITEM_IDS_PER_RUN`] item ids reserved for this run's drops.
    pub first_item: ItemId,
    /// The heroes, indexed by seat.
    pub roster: Vec<CharacterSetup>,
    #[serde(rename = "terms")]
    pub options: MatchOptions,
}

impl Setup {
    /// Turns on `eases_enemies` if the ruleset is co-op (`rivals = false`) and every human player is at level 1.
    pub fn with_newcomer_easing(mut self, content: &Content) -> Self {
        let is_new = |hero: &CharacterSetup| hero.bot || LevelProgress::from_experience(hero.experience).level == 1;
        self.options.eases_enemies = !content.rulesets[&self.ruleset].rivals && self.roster.iter().all(is_new);
        self
    }
}

/// The options that an arena lobby's host has set, and whether a portal run has weaker enemies for new players.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchOptions {
    /// An arena match's time limit. A ruleset with a hidden deadline ignores it.
    pub minutes: u16,
    /// For a ruleset with a hidden deadline, the id of the entry in `chains.toml` that sets its mean time and map size.
    pub chain: String,
    #[serde(rename = "skill")]
    pub bot_difficulty: Difficulty,
    /// Whether enemies are weakened for new players. It has no effect on a portal with no `newcomer_scaling`.
    #[serde(rename = "is_gentle")]
    pub eases_enemies: bool,
}
