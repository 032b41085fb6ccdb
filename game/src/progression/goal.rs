//! `RunGoal`: a quest's or a bounty's goal, as a hero takes it into a run and as the run reports on it.

use serde::{Deserialize, Serialize};

use crate::content::Goal;

/// What a goal belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GoalOwner {
    /// The quest with this id.
    Quest(String),
    /// Every bounty that asks for this kind of goal.
    Bounty,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunGoal {
    pub owner: GoalOwner,
    /// The tracker's text.
    pub task: String,
    pub goal: Goal,
    /// The amount done before the run, and the amount required.
    pub done: u16,
    pub count: u16,
}

/// How far one run advanced a goal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GoalProgress {
    pub owner: GoalOwner,
    pub goal: Goal,
    pub amount: u32,
}
