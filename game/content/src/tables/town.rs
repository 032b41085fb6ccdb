//! The schema of `town.toml`, `trade.toml`, `augments.toml` and `bounties.toml`.

use std::collections::BTreeMap;

use protocol::Rarity;
use serde::Deserialize;

use super::campaign::{Goal, Reward};
use crate::spec::FileSpec;
use crate::stats::Stat;
use crate::units::RollRange;

/// The content digest covers whether a place has `art`, because such a place blocks its tile.
pub(crate) const TOWN: FileSpec = FileSpec {
    presence_only: &["places/*/art"],
    ..FileSpec::new("content/town.toml", &["name|music", "places/*/name|verb|lines"])
};
pub(crate) const TRADE: FileSpec = FileSpec::new("content/trade.toml", &[]);
pub(crate) const AUGMENTS: FileSpec = FileSpec::new("content/augments.toml", &["*/name"]);
pub(crate) const BOUNTIES: FileSpec = FileSpec::new("content/bounties.toml", &["goals"]);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TownDef {
    pub name: String,
    /// The music tracks, which loop at the same time.
    pub music: Vec<String>,
    /// The people and objects that a player can interact with, by the id of their marker on the town's map.
    pub places: BTreeMap<String, TownPlace>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TownPlace {
    pub name: String,
    #[serde(default)]
    pub art: String,
    /// The label of the prompt to interact with the place, such as "Talk".
    pub verb: String,
    /// The name of the client screen that the place opens. With `None`, the place only shows its `lines`.
    pub screen: Option<String>,
    /// The place's dialogue: joined into one greeting if it has a `screen`, and otherwise shown one line at a time.
    #[serde(default)]
    pub lines: Vec<String>,
    /// Whether the town may do without the place, if its map has no mark for it.
    #[serde(default, rename = "optional")]
    pub is_optional: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trade {
    pub compactor: Compactor,
    pub trader: Trader,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Compactor {
    /// The Crux that a Compactor (where players sell items) pays for one item. This and `aether` are indexed by rarity.
    pub crux: [u16; 5],
    pub aether: [u16; 5],
    /// The percentage of these prices that a Compactor in a dungeon pays.
    pub dungeon_rate: u16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trader {
    /// The percentage of each bank deposit that is taken as a fee.
    pub bank_fee: u8,
    /// The price of a potion, in Crux.
    pub potion: u16,
    /// The number of empty augment slots on each item that the trader sells.
    pub augment_slots: u8,
    /// The price in Crux of each item base on sale.
    pub gear: BTreeMap<String, u16>,
    pub stock: Option<StockRules>,
}

/// The trader's changing stock, of which each item can be bought once.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StockRules {
    /// The number of items on offer each day.
    pub items: u8,
    /// The weights of their rarities, and their prices in Crux, from common to legendary.
    pub rarity: [u16; 5],
    pub prices: [u16; 5],
    /// The price in Crux of the unique that is on offer for a whole week.
    pub unique_price: u16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Augment {
    pub name: String,
    pub stat: Stat,
    /// The range of the bonus to `stat`.
    pub roll: RollRange,
    /// The cost in Aether of forging the augment, which is paid as well as `crux`.
    pub aether: u16,
    /// The cost in Crux of forging the augment.
    pub crux: u16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounties {
    pub daily: Vec<Bounty>,
    pub weekly: Vec<Bounty>,
    /// What is placed in the dungeon for the tasks that need something.
    #[serde(default)]
    pub goals: Vec<Goal>,
}

impl Bounties {
    pub fn goal_for(&self, task: Task) -> Option<&Goal> {
        self.goals.iter().find(|goal| {
            matches!(
                (task, goal),
                (Task::Hunt, Goal::Hunt { .. })
                    | (Task::Fetch, Goal::Fetch { .. })
                    | (Task::Escort, Goal::Escort { .. })
            )
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounty {
    pub task: Task,
    /// The number of kills, extractions or items needed to complete the task.
    pub target: u16,
    pub reward: Reward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Kill,
    /// Leave a dungeon alive by an exit.
    Extract,
    /// Pick up items of this rarity or better.
    Collect(Rarity),
    /// Kill a named elite. `Bounties::goals` describes this task's target, and those of the next two.
    Hunt,
    /// Carry out a guarded object.
    Fetch,
    /// Extract with a prisoner.
    Escort,
}

impl Task {
    /// Returns whether the task needs something placed in the dungeon.
    pub fn needs_goal(self) -> bool {
        matches!(self, Self::Hunt | Self::Fetch | Self::Escort)
    }
}
