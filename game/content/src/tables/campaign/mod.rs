//! The schemas of what lasts beyond one run: quests, scenes, dialogue, town upgrades, trophies and challenges.

mod challenges;
mod counters;
mod dialogue;
mod quests;
mod rewards;
mod upgrades;

use std::collections::{BTreeMap, BTreeSet};

pub use challenges::*;
pub use counters::*;
pub use dialogue::*;
pub use quests::*;
pub use rewards::*;
pub use upgrades::*;

use crate::loader::Loader;
use crate::source::ContentError;

#[derive(Debug)]
pub struct Campaign {
    /// The quests, each after those that it requires.
    pub quests: Vec<QuestDef>,
    pub scenes: BTreeMap<String, SceneDef>,
    pub dialogue: BTreeMap<String, DialogueLine>,
    pub upgrades: BTreeMap<String, UpgradeDef>,
    pub rewards: Rewards,
    pub challenges: Challenges,
}

impl Campaign {
    pub(crate) fn read(loader: &mut Loader) -> Result<Self, ContentError> {
        Ok(Self {
            quests: loader.read::<Quests>(&QUESTS)?.quest,
            scenes: loader.read(&SCENES)?,
            dialogue: loader.read_rows(&DIALOGUE)?,
            upgrades: loader.read(&UPGRADES)?,
            rewards: loader.read(&REWARDS)?,
            challenges: loader.read(&CHALLENGES)?,
        })
    }

    pub fn quest(&self, id: &str) -> Option<&QuestDef> {
        self.quests.iter().find(|quest| quest.id == id)
    }

    /// Returns whether the quest `id` must be finished before `quest` is offered.
    pub fn is_required_for(&self, id: &str, quest: &QuestDef) -> bool {
        let mut required: BTreeSet<&str> = quest.after.iter().map(String::as_str).collect();
        for earlier in self.quests.iter().rev() {
            if required.contains(earlier.id.as_str()) {
                required.extend(earlier.after.iter().map(String::as_str));
            }
        }
        required.contains(id)
    }

    /// Returns the quest that ends the story, which is the last of the main chain.
    pub fn last_main_quest(&self) -> Option<&QuestDef> {
        self.quests.iter().rfind(|quest| quest.is_main)
    }
}
