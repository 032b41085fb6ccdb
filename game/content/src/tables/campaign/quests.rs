//! The schema of `quests.toml` and `scenes.toml`.

use serde::{Deserialize, Serialize};

use super::counters::Counter;
use super::rewards::Reward;
use super::upgrades::TownProp;
use crate::spec::FileSpec;
use crate::tables::defaults::default_count;
use crate::units::Colour;

/// The content digest skips quests, because a run's setup holds a copy of each goal.
pub(crate) const QUESTS: FileSpec = FileSpec::new("content/quests.toml", &["*"]);
pub(crate) const SCENES: FileSpec = FileSpec::new("content/scenes.toml", &["*"]);

/// The id of the scene that a new character sees.
pub const PROLOGUE_SCENE: &str = "prologue";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Quests {
    #[serde(default)]
    pub quest: Vec<QuestDef>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QuestDef {
    pub id: String,
    pub name: String,
    /// The id of the place in `town.toml` that gives the quest and takes it back.
    pub keeper: String,
    /// The ids of the quests that must be finished first.
    #[serde(default)]
    pub after: Vec<String>,
    /// The minimum level at which the quest is offered.
    #[serde(default)]
    pub level: u8,
    /// Whether the quest is part of the story's main chain.
    #[serde(default, rename = "main")]
    pub is_main: bool,
    pub goal: Goal,
    /// The id of the only biome in which the goal can be met.
    pub biome: Option<String>,
    /// The id of the shallowest portal in which the goal can be met.
    pub portal: Option<String>,
    /// How many times the goal must be met, or the value that its counter must reach.
    #[serde(default = "default_count")]
    pub count: u8,
    /// The tracker's text.
    pub task: String,
    /// The keeper's pages when giving the quest. A quest with none is active without being accepted.
    #[serde(default)]
    pub offer: Vec<String>,
    /// The keeper's pages when the quest is handed in.
    pub thanks: Vec<String>,
    /// The id of the scene that plays after `thanks`.
    pub scene: Option<String>,
    #[serde(default)]
    pub reward: Vec<Reward>,
    /// What appears in town once the quest is finished.
    pub prop: Option<TownProp>,
    /// The town's ambient light once the quest is finished.
    pub ambient: Option<Colour>,
}

/// What a quest or a bounty asks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Goal {
    /// Leave a dungeon alive.
    Extract,
    /// Kill enemies with this id.
    Kill(String),
    /// Kill a named elite. A missing `enemy` or `elite` is picked at random.
    Hunt { enemy: Option<String>, elite: Option<String>, name: String },
    /// Kill the boss with this id.
    Boss(String),
    /// Kill a boss, pick up what it drops, and extract.
    Seal { boss: String, name: String, art: String },
    /// Pick up a guarded object, and extract.
    Fetch { name: String, art: String },
    /// Free a guarded prisoner, and extract with them.
    Escort { name: String, art: String },
    /// Raise a lifetime statistic, anywhere.
    Counter(Counter),
}

impl Goal {
    /// Returns the id of the boss that the goal needs in the dungeon.
    pub fn boss(&self) -> Option<&String> {
        match self {
            Self::Boss(boss) | Self::Seal { boss, .. } => Some(boss),
            _ => None,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SceneDef {
    pub name: String,
    /// The music that replaces the town's while the scene plays.
    pub music: Option<String>,
    pub pages: Vec<ScenePage>,
    /// The entries that roll after the last page.
    #[serde(default)]
    pub credits: Vec<ScenePage>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScenePage {
    #[serde(default)]
    pub art: String,
    pub text: String,
}
