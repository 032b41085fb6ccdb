//! A dungeon bot's goals in a portal run: loot, perhaps hunt the boss or rivals, and extract in time.

use protocol::{Controls, Point, Replica, Role, RunStatus, Thing};

use super::actions::is_in_trouble;
use super::agent::{Agent, BOSS_AVOID_RADIUS, BossState, role};
use super::goals::BotGoals;
use crate::content::TICK_RATE;

/// The bot stops looting and heads for an exit when less time than this remains before the deadline.
const HURRY_TICKS: u32 = 150 * TICK_RATE;

pub(crate) struct ExtractionGoals;

impl BotGoals for ExtractionGoals {
    fn is_short_of_time(&self, world: &Replica, run: &RunStatus) -> bool {
        run.deadline.is_some_and(|deadline| world.tick() + HURRY_TICKS > deadline)
    }

    fn travel(&self, agent: &mut Agent, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let is_late = self.is_short_of_time(world, run);
        let has_looted_enough = has_looted_enough(agent, here);
        if agent.hunts_rivals
            && has_looted_enough
            && !is_late
            && is_fit_to_hunt(run)
            && let Some(step) = hunt(agent, world, here)
        {
            return Some(step);
        }
        let wants_to_leave =
            world.tick() >= run.exits_open_tick && (has_looted_enough || is_in_trouble(run) || is_late);
        if wants_to_leave && let Some(step) = agent.go_to_exit(world, run, here) {
            return Some(step);
        }
        if !is_late && let Some(step) = agent.loot(world, here, |_| true) {
            return Some(step);
        }
        agent
            .explore(world, here)
            .or_else(|| agent.go_to_exit(world, run, here))
            .or_else(|| explore_past_boss(agent, world, here))
    }
}

fn has_looted_enough(agent: &Agent, here: Point) -> bool {
    let has_met_quota = agent.chests_opened >= agent.chest_quota;
    match agent.boss {
        BossState::Hunted => false,
        BossState::Killed => {
            has_met_quota && !agent.loot_targets().any(|it| here.within(it.position, BOSS_AVOID_RADIUS))
        }
        BossState::Unseen | BossState::Avoided(_) | BossState::Ignored => has_met_quota,
    }
}

/// Explores for rivals, and loots corpses and drops but no more chests. Clears `hunts_rivals` when nothing is left to
/// loot or explore.
fn hunt(agent: &mut Agent, world: &Replica, here: Point) -> Option<Controls> {
    let is_dropped_loot =
        |target: &Thing| matches!(role(world, target), Some(Role::Corpse | Role::Loot(_) | Role::Pickup));
    let step = agent.loot(world, here, is_dropped_loot).or_else(|| agent.explore(world, here));
    agent.hunts_rivals = step.is_some();
    step
}

/// Stops avoiding the boss and explores. This is the last resort, when all unexplored ground is near the boss and
/// no path to an exit is known.
fn explore_past_boss(agent: &mut Agent, world: &Replica, here: Point) -> Option<Controls> {
    if matches!(agent.boss, BossState::Avoided(_)) {
        agent.boss = BossState::Ignored;
    }
    agent.explore(world, here)
}

fn is_fit_to_hunt(run: &RunStatus) -> bool {
    run.potions.current > 0 || run.health.current > run.health.max / 2
}
