//! The report of a run's result, which is shown before the player returns to town.

use serde::{Deserialize, Serialize};

use crate::progression::animal::Prize;
use crate::progression::currency::CurrencyAmount;
use crate::progression::item::ItemCard;

/// How a run ended for one hero.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RunOutcome {
    /// The hero left through an exit, keeping everything that it carried.
    Extracted,
    /// The hero died.
    Died {
        /// The killer's name, such as "Rattler".
        killer: String,
    },
    /// The hero was withdrawn after a disconnection, keeping only what it brought.
    Withdrew,
    /// The run was aborted. The fee and the items brought were returned.
    Refunded,
}

/// The stored result of a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunReport {
    /// How the run ended.
    pub outcome: RunOutcome,
    /// The time spent in the run, in seconds.
    pub seconds: u32,
    /// The number of enemies killed.
    pub kills: u32,
    /// The experience gained, which is kept whatever the outcome.
    pub experience: u32,
    /// The amount of each currency gained; or, after a refund, the fee returned.
    pub gained: Vec<CurrencyAmount>,
    /// Currency lost, including what was found during the run.
    pub lost: Vec<CurrencyAmount>,
    /// The new items brought home; or, after a refund, the items returned.
    pub items_gained: Vec<ItemCard>,
    /// The items that the character lost in the run.
    pub items_lost: Vec<ItemCard>,
    /// The number of lost items that a teammate could still recover.
    pub recoverable_count: u16,
    /// The number of dead teammates' items that this hero returned to them.
    pub rescued_count: u16,
    /// The animals freed from cages. They go to the stable after an extraction, and are otherwise lost.
    pub animals: Vec<Prize>,
    /// The scoreboard of a completed arena match. The outcome is then `Extracted`, and the only gain is Crux.
    pub podium: Option<Podium>,
    /// How the experience bar fills: one entry for each level that the character had, from the first to the last.
    pub experience_bars: Vec<ExperienceBar>,
    /// A description of each thing that the new levels have unlocked, and of each trophy earned.
    pub unlocks: Vec<String>,
    /// The quests and bounties that the run advanced.
    pub tasks: Vec<TaskProgress>,
    /// The score, if this was the daily run.
    pub daily_score: Option<u32>,
    /// The hero's teammates, as they were when its run ended.
    pub teammates: Vec<Companion>,
    /// The art names of the icons of the hero's boons.
    pub boons: Vec<String>,
}

/// The experience gained within one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExperienceBar {
    /// The level.
    pub level: u8,
    /// The experience in this level before the run.
    pub from: u32,
    /// The experience in this level after the run.
    pub to: u32,
    /// The experience that completes this level, or 0 at the maximum level.
    pub needed: u32,
}

/// How far a run advanced one quest or bounty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskProgress {
    /// A description of the task.
    pub task: String,
    /// The amount done before the run.
    pub before: u32,
    /// The amount done after the run.
    pub after: u32,
    /// The amount required.
    pub target: u32,
}

/// A teammate, in a run's report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Companion {
    /// The teammate's name.
    pub name: String,
    /// The art name of the teammate's appearance.
    pub art: String,
    /// The art name of the teammate's weapon, as it is held.
    pub weapon: String,
    /// What had become of the teammate.
    pub fate: CompanionFate,
}

/// What had become of a teammate when a hero's run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names are self-explanatory")]
pub enum CompanionFate {
    StillInside,
    GotOut,
    Died,
}

/// The final scoreboard of a competitive match, for one player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Podium {
    /// The display name of the arena game.
    pub game: String,
    /// The player's result, such as "2nd of 8".
    pub heading: String,
    /// Whether the player won.
    pub is_won: bool,
    /// The scoreboard's rows, best first. A player who left early gets the rows as they were at that time.
    pub rows: Vec<PodiumRow>,
}

/// One player's row in a [`Podium`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PodiumRow {
    /// The player's place, from 1. Several players may share one.
    pub place: u8,
    /// The player's name.
    pub name: String,
    /// The player's score, as display text.
    pub score: String,
}
