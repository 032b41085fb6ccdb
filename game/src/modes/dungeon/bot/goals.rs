//! `BotGoals`: what a dungeon bot does about the match's objective. `modes::registry` chooses the implementation.

use protocol::{Controls, Point, Replica, RunStatus};

use super::agent::Agent;

pub(crate) trait BotGoals {
    /// Returns whether the objective needs the boss dead.
    fn requires_boss_kill(&self, _world: &Replica) -> bool {
        false
    }

    /// Returns whether the deadline is so near that the bot should stop following and looting, and extract.
    fn is_short_of_time(&self, _world: &Replica, _run: &RunStatus) -> bool {
        false
    }

    /// Returns a step towards the objective, if that takes priority over fighting.
    fn urgent_step(&self, _agent: &mut Agent, _world: &Replica, _run: &RunStatus, _here: Point) -> Option<Controls> {
        None
    }

    /// Chooses where to go when there is no threat to deal with and no leader to follow.
    fn travel(&self, agent: &mut Agent, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls>;
}
