//! The schema of `dialogue.toml`: what keepers say, and when.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::counters::Counter;
use crate::spec::FileSpec;

pub(crate) const DIALOGUE: FileSpec = FileSpec::new("content/dialogue.toml", &["*"]);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DialogueLine {
    /// The id of the place in `town.toml` that says the line.
    pub keeper: String,
    pub text: String,
    pub when: Condition,
}

/// When a line fits. Every field that is present must hold.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Condition {
    /// The id of a quest that is finished.
    pub after: Option<String>,
    /// The id of a quest that is not finished.
    pub before: Option<String>,
    /// The id of a quest that is active.
    pub during: Option<String>,
    /// The id of an upgrade that is built.
    pub upgrade: Option<String>,
    pub class: Option<String>,
    /// The minimum values of counters.
    pub counter: BTreeMap<Counter, u32>,
    /// Something that was true of the last run. This and the fields below need a last run.
    pub run: Option<RunTag>,
    /// The id of the enemy, boss, hunter or trap that killed the hero.
    pub killer: Option<String>,
    /// The id of a boss that was killed for the first time.
    pub first_boss: Option<String>,
    pub biome: Option<String>,
    pub portal: Option<String>,
    /// A kind of item that was found and carried out.
    pub found: Option<ItemTag>,
    /// A kind of item that was lost.
    pub lost: Option<ItemTag>,
}

impl Condition {
    pub fn is_about_last_run(&self) -> bool {
        let has_id = [&self.killer, &self.first_boss, &self.biome, &self.portal].iter().any(|id| id.is_some());
        has_id || self.run.is_some() || self.found.is_some() || self.lost.is_some()
    }
}

/// A fact about how a run ended. Several may hold at once. The names are also stored in the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunTag {
    Extracted,
    Died,
    Timeout,
    CaveIn,
    /// Killed by a rival.
    Rival,
    GaveUp,
    /// Extracted in the last stage of the collapse.
    Late,
    /// Extracted with almost nothing.
    Empty,
    /// Extracted with more Crux than in any earlier extraction.
    Rich,
}

/// A kind of item that keepers remark on. The names are also stored in the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ItemTag {
    Epic,
    /// A legendary that is not a unique.
    Legendary,
    /// A unique that is not a set piece.
    Unique,
    Set,
}
