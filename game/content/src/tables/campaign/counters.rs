//! `Counter`: the lifetime statistics of a character, which quests, trophies and dialogue can require.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoStaticStr};

/// A lifetime statistic. Only `Streak` ever falls. The snake-case names are used in content files and in the database.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumIter, EnumString, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Counter {
    Level,
    /// Portal runs that ended in an extraction or a death.
    Runs,
    Extractions,
    Deaths,
    /// Extractions since the last death.
    Streak,
    BestStreak,
    /// Extractions in the last stage of the collapse.
    LateExtractions,
    /// Extractions from below the stairs.
    DeepExtractions,
    /// All the Crux carried out of dungeons.
    Crux,
    /// The most Crux carried out of one run.
    BestHaul,
    /// The most boons held in one run.
    MostBoons,
    /// The most pieces of one set worn at an extraction.
    SetPieces,
    /// The most vows under which the character has extracted.
    MostVows,
    /// Days on which the character has extracted from the daily run.
    DailyRuns,
    Kills,
    Elites,
    Bosses,
    Hunters,
    Rivals,
    /// Different ordinary enemies killed.
    Bestiary,
    /// Different uniques and set pieces found.
    Uniques,
    Forged,
    Bounties,
    Upgrades,
    Quests,
    Seals,
    /// Animals ever owned, including the starters.
    Animals,
    /// The highest floor cleared with animals.
    HighestFloor,
    /// Party games won.
    MatchWins,
}
