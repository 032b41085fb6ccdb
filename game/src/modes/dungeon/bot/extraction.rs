//! A dungeon bot's goals in a portal run: loot, perhaps hunt the boss or rivals, keep ahead of the collapse, and
//! extract.

use protocol::{CollapseSchedule, Controls, Point, Replica, Role, RunStatus, TILE, Thing};

use super::actions::is_in_trouble;
use super::agent::{Agent, BOSS_AVOID_RADIUS, BossState, GIVE_UP_TICKS, Stay, role, stage};
use super::combat::{hostiles, is_hunter};
use super::goals::BotGoals;
use crate::content::TICK_RATE;

/// The bot stops looting and heads for an exit when less time than this remains before the deadline.
const HURRY_TICKS: u32 = 35 * TICK_RATE;
/// While it runs from a cave-in, the bot stops to fight only an enemy within this distance, in world units.
const BLOCKING_RANGE: i32 = TILE * 5 / 4;
/// It does not stop even for that when the roof will fall within this time.
const PANIC_TICKS: u32 = 12 * TICK_RATE;
/// On its way to a quest's target, the bot goes this far for loot, in world units.
const QUEST_DETOUR: i32 = 10 * TILE;

pub(crate) struct ExtractionGoals;

impl BotGoals for ExtractionGoals {
    fn is_short_of_time(&self, world: &Replica, run: &RunStatus) -> bool {
        run.deadline.is_some_and(|deadline| world.tick() + HURRY_TICKS.min(deadline / 4) > deadline)
    }

    /// Runs from an area that is about to cave in. Also decides whether to fight the hunter or to flee from it.
    fn urgent_step(&self, agent: &mut Agent, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        if stage(world) >= CollapseSchedule::HUNTER && !is_fit_to_fight(run) {
            agent.is_fleeing |= hostiles(world, here).any(|thing| is_hunter(world, thing));
        }
        if stage(world) < CollapseSchedule::CAVE_INS {
            return None;
        }
        let ticks_left = world.cave_in_tick(here.tile())?.saturating_sub(world.tick());
        if let Some(goal) = agent.loot_goal.take() {
            agent.ticks_on_target.insert(goal, GIVE_UP_TICKS + 1);
        }
        let is_blocked = hostiles(world, here).any(|enemy| here.within(enemy.position, BLOCKING_RANGE));
        if is_blocked && ticks_left > PANIC_TICKS {
            return None;
        }
        let dodge = if is_blocked { agent.tap(Controls::DODGE) } else { Controls::NONE };
        Some(agent.follow_guide(world, here)? | dodge)
    }

    fn travel(&self, agent: &mut Agent, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let is_late = self.is_short_of_time(world, run);
        if let Some(step) = agent.reach_quest_target(world, run, here) {
            return Some(step);
        }
        if agent.has_open_quest(world, run)
            && !is_late
            && let Some(step) = pursue_quest(agent, world, run, here)
        {
            return Some(step);
        }
        let has_looted_enough = has_looted_enough(agent, here) && !wants_to_stay(agent, world, run);
        if agent.hunts_rivals
            && has_looted_enough
            && stage(world) < CollapseSchedule::CAVE_INS
            && is_fit_to_hunt(run)
            && let Some(step) = hunt(agent, world, here)
        {
            return Some(step);
        }
        let has_had_enough = match agent.stay {
            Stay::Until(_) => has_looted_enough,
            Stay::Never | Stay::ForChests(_) => {
                has_looted_enough
                    || is_in_trouble(run)
                    || agent.is_fleeing
                    || stage(world) >= CollapseSchedule::CAVE_INS
            }
        };
        let wants_to_leave = world.tick() >= run.exits_open_tick && (has_had_enough || is_late);
        if wants_to_leave && let Some(step) = agent.go_to_exit(world, run, here) {
            return Some(step);
        }
        if !is_late && let Some(step) = agent.loot(world, here, |_| true) {
            return Some(step);
        }
        if agent.takes_stairs
            && stage(world) < CollapseSchedule::HUNTER
            && is_fit_to_fight(run)
            && let Some(step) = agent.descend(world, here)
        {
            return Some(step);
        }
        if !wants_to_leave && wants_to_stay(agent, world, run) {
            return agent.explore(world, here).or_else(|| wait_by_sealed_chest(agent, world, here));
        }
        agent
            .explore(world, here)
            .or_else(|| agent.go_to_exit(world, run, here))
            .or_else(|| explore_past_boss(agent, world, here))
    }
}

/// Loots what is near, and otherwise heads for the tracker's target, or explores if it has none.
fn pursue_quest(agent: &mut Agent, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
    let current = agent.loot_goal;
    let is_near = |it: &Thing| Some(it.id) == current || here.within(it.position, QUEST_DETOUR);
    let step = agent.loot(world, here, is_near);
    step.or_else(|| agent.seek_quest_target(world, run, here)).or_else(|| agent.explore(world, here))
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

/// Returns whether the bot is waiting for a stage of the collapse, or has chests of one still to open or pick up from.
fn wants_to_stay(agent: &Agent, world: &Replica, run: &RunStatus) -> bool {
    let (last_stage, is_waiting) = match agent.stay {
        Stay::Never => return false,
        Stay::ForChests(last_stage) => (last_stage, false),
        Stay::Until(last_stage) => (last_stage, stage(world) < last_stage),
    };
    let is_reason_to_stay = |target: &Thing| match role(world, target) {
        Some(&Role::SealedChest { stage }) if stage > last_stage => false,
        Some(&Role::SealedChest { stage: opens_in }) if opens_in > stage(world) => true,
        Some(Role::SealedChest { .. }) => agent.can_take(target, world, run),
        Some(Role::Chest | Role::Loot(_) | Role::Pickup) => {
            world.body().position.within(target.position, BOSS_AVOID_RADIUS) && agent.can_take(target, world, run)
        }
        _ => false,
    };
    is_waiting || stage(world) <= last_stage && agent.loot_targets().any(is_reason_to_stay)
}

/// Walks to one of the chests that will be unsealed next, always the same one, and stands there.
fn wait_by_sealed_chest(agent: &mut Agent, world: &Replica, here: Point) -> Option<Controls> {
    let is_next = |it: &&Thing| role(world, it) == Some(&Role::SealedChest { stage: stage(world) + 1 });
    let chest = agent.loot_targets().filter(is_next).map(|chest| chest.position).min_by_key(|&at| (at.x, at.y))?;
    let is_there = here.within(chest, 2 * TILE) || stage(world) >= CollapseSchedule::CAVE_INS;
    if is_there { None } else { agent.navigator.step_towards(here, chest, world) }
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

/// Returns whether the hero can afford to fight the hunter, or to go a level deeper.
fn is_fit_to_fight(run: &RunStatus) -> bool {
    run.potions.current > 0 && run.health.current > run.health.max * 2 / 5
}
