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
    /// Returns the seed that the world is generated from.
    pub fn world_seed(&self) -> Seed {
        self.options.daily_seed.unwrap_or(self.seed)
    }

    /// Sets `newcomer_level` if the ruleset is co-op (`rivals = false`).
    pub fn with_newcomer_easing(mut self, content: &Content) -> Self {
        let humans = self.roster.iter().filter(|hero| !hero.bot);
        let highest = humans.map(|hero| LevelProgress::from_experience(hero.experience).level).max();
        self.options.newcomer_level = highest.filter(|_| !content.rulesets[&self.ruleset].rivals);
        self
    }
}

/// The options that an arena lobby's host has set, or that matchmaking has set for a portal run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct MatchOptions {
    /// An arena match's time limit. A ruleset with a hidden deadline ignores it.
    pub minutes: u16,
    /// For a ruleset with a hidden deadline, the id of the entry in `chains.toml` that sets its mean time and map size.
    pub chain: String,
    /// Whether that chain's real blocks decide the deadline, instead of the seed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_live: bool,
    #[serde(rename = "skill")]
    pub bot_difficulty: Difficulty,
    /// The level for which the portal's `newcomer_scaling` weakens enemies. With `None`, it does not.
    pub newcomer_level: Option<u8>,
    /// The id of the biome. With `None`, the seed picks one.
    pub biome: Option<String>,
    /// The id of the modifier in `modifiers.toml`, if there is one.
    pub modifier: Option<String>,
    /// The ids of the vows in `modifiers.toml`.
    pub vows: Vec<String>,
    /// For the daily run: the seed of its world, which replaces the one that was drawn for the match.
    pub daily_seed: Option<Seed>,
}
