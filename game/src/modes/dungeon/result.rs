//! `RunResult`: what a dungeon run changes in the store.

use std::fmt;

use protocol::{Companion, ItemId, RunOutcome};

use crate::content::RunTag;
use crate::core::text::comma_list;
use crate::mode::Seat;
use crate::progression::animal::NewAnimal;
use crate::progression::codex::Encounters;
use crate::progression::goal::GoalProgress;
use crate::progression::item::Item;
use crate::progression::pouch::Pouch;

/// The facts of one hero's run that quests, trophies and dialogue depend on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunSummary {
    pub portal: String,
    pub biome: String,
    /// The tags that the run alone decides.
    pub tags: Vec<RunTag>,
    /// The goals that the run advanced.
    pub goals: Vec<GoalProgress>,
    pub elites: u32,
    pub rivals: u32,
    pub boons: u32,
    /// Whether the hero took the stairs.
    pub is_deep: bool,
    pub vows: u8,
    /// The ids of the bosses and hunters that the hero's team killed.
    pub major_kills: Vec<String>,
    /// The score, if this was the daily run.
    pub daily_score: Option<u32>,
}

/// One hero's result in a dungeon run: everything that the store must change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunResult {
    pub outcome: RunOutcome,
    pub seconds: u32,
    pub kills: u32,
    pub experience: u32,
    /// Crux found in the run. Like `aether`, `cores` and `animals`, it is kept on extraction and lost otherwise.
    pub crux: u32,
    pub aether: u32,
    pub cores: u8,
    pub animals: Vec<NewAnimal>,
    /// The number of drops that this hero was the first to pick up, indexed by rarity. Like `encounters`, it is
    /// recorded even if the hero does not extract.
    pub finds_by_rarity: [u16; 5],
    pub encounters: Encounters,
    /// The number of potions on the belt after the run.
    pub potions: u8,
    /// The consumables after the run.
    pub pouch: Pouch,
    /// The icons of the boons that the hero had, for the report.
    pub boons: Vec<String>,
    /// The hero's teammates, as they were when its run ended.
    pub teammates: Vec<Companion>,
    pub purse_lost_percent: u8,
    /// The items that the hero entered with, except any that it sold in the run.
    pub brought: Vec<ItemId>,
    /// The items that stay equipped on the hero.
    pub worn: Vec<Item>,
    /// The items that go to the stash.
    pub carried: Vec<Item>,
    pub destroyed: Vec<Item>,
    /// Items sold in the run, whose sale the store may not have committed yet.
    pub sold: Vec<Item>,
    /// Items left in the dungeon. They are destroyed when the run ends, unless someone carries them out.
    pub left_behind: Vec<Item>,
    /// Whether `left_behind` still belongs to this hero, so that a teammate can rescue it.
    pub is_rescuable: bool,
    /// The items that this hero carried out for dead teammates, each with the seat of the owner whose stash it goes to.
    pub rescued: Vec<(Seat, ItemId)>,
    pub summary: RunSummary,
}

impl fmt::Display for RunResult {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.outcome {
            RunOutcome::Extracted => write!(formatter, "extracted")?,
            RunOutcome::Died { killer } => write!(formatter, "killed by {killer}")?,
            RunOutcome::Withdrew | RunOutcome::Refunded => write!(formatter, "withdrew")?,
        }
        let Self { seconds, kills, crux, aether, .. } = self;
        let found = self.worn.iter().chain(&self.carried).filter(|item| !self.brought.contains(&item.id));
        let found = comma_list(found.map(|item| format!("{} {}", item.rarity.name().to_lowercase(), item.base)));
        write!(formatter, " after {seconds} s with {kills} kills, {crux} Crux and {aether} Aether; brought out {found}")
    }
}
