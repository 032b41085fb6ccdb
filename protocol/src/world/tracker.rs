//! The quest tracker: the one goal that a hero's HUD follows in a run.

use serde::{Deserialize, Serialize};

use crate::gauge::Gauge;
use crate::world::geometry::Tile;

/// The state of the goal that a hero is following.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tracker {
    /// An index into [`crate::Loadout::tracker_texts`].
    pub text: u8,
    /// What the hero should do next.
    pub step: TrackerStep,
    /// The amount done, out of the amount required.
    pub progress: Gauge<u16>,
    /// Where to go, for a step that has a place.
    pub target: Option<Tile>,
}

/// What a hero should do next for a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TrackerStep {
    /// Kill enemies of one kind, anywhere on the level.
    KillMany,
    /// Kill the named elite at the target.
    KillElite,
    /// Kill the boss at the target.
    KillBoss,
    /// Walk to the target.
    Reach,
    /// Leave the dungeon alive.
    Extract,
    /// Nothing: the goal has been met.
    Done,
}
