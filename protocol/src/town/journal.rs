//! The journal: a character's past scenes, trophies and level gifts, and the server's records.

use serde::{Deserialize, Serialize};

use crate::gauge::Gauge;
use crate::town::campaign::{RewardCard, Scene};

/// The answer to [`crate::ClientMessage::GetJournal`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Journal {
    /// The scenes that the character has reached, in the story's order.
    pub scenes: Vec<Scene>,
    /// The gift of each level.
    pub levels: Vec<MilestoneCard>,
    /// Every trophy.
    pub trophies: Vec<MilestoneCard>,
    /// The server's best run under vows, for each portal and class that has one.
    pub vow_records: Vec<VowRecord>,
    /// Today's best scores in the daily run, highest first. The character's own is last if it is not among them.
    pub daily_scores: Vec<DailyScore>,
    /// The character's best score in any daily run.
    pub best_daily_score: u32,
}

/// A trophy, or the gift of a level.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MilestoneCard {
    /// The display name.
    pub name: String,
    /// What earns it, or what else the level brings.
    pub text: String,
    /// The art name of its picture.
    pub art: String,
    /// The amount done, out of the amount required.
    pub progress: Gauge<u32>,
    /// What it gives.
    pub reward: RewardCard,
    /// Whether the reward has been collected.
    pub is_claimed: bool,
}

impl MilestoneCard {
    /// Returns whether the milestone has been reached.
    pub fn is_earned(&self) -> bool {
        self.progress.current >= self.progress.max
    }
}

/// The run with the most vows in which a hero of one class killed a portal's boss and extracted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VowRecord {
    /// The portal's id.
    pub portal: String,
    /// The class's display name.
    pub class: String,
    /// The character's name.
    pub name: String,
    /// The number of vows.
    pub vows: u8,
    /// The run's length, which breaks ties.
    pub seconds: u32,
}

/// One character's best score in a daily run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DailyScore {
    /// The place, from 1. Equal scores share one.
    pub place: u32,
    /// The character's name.
    pub name: String,
    /// The score.
    pub score: u32,
}
