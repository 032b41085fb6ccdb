//! How a dungeon bot plays an arena match: it pursues the win condition, and stays inside the closing ring if there is
//! one.

use protocol::{Controls, Point, Replica, Role, RunStatus, TILE, Thing, Tile, WinCondition};

use crate::content::{Difficulty, TICK_RATE};
use crate::modes::dungeon::bot::{Agent, BotGoals, hostiles};

/// How far inside a closing ring the bot tries to stay. The margin is wide because the path inwards is seldom straight.
const RING_MARGIN_TILES: i32 = 8;
/// In the race and the Delve (the treasure hunt), a bot stops to fight only if an enemy is within this distance, in
/// world units.
const MELEE_RANGE: i32 = TILE * 3 / 2;
/// In the boss hunt, a bot picks up only the loot within this distance of it, in world units.
const MAX_DETOUR: i32 = 8 * TILE;

pub(crate) struct ContestGoals;

impl BotGoals for ContestGoals {
    fn requires_boss_kill(&self, world: &Replica) -> bool {
        win_condition(world) == Some(WinCondition::Boss)
    }

    fn urgent_step(&self, agent: &mut Agent, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let is_in_a_hurry = matches!(win_condition(world)?, WinCondition::Exit | WinCondition::Treasure);
        let is_unopposed = || hostiles(world, here).all(|enemy| !here.within(enemy.position, MELEE_RANGE));
        if !is_inside_ring(run, here) || is_in_a_hurry && is_unopposed() {
            head_for_goal(agent, world, run, here)
        } else {
            None
        }
    }

    fn travel(&self, agent: &mut Agent, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let win_condition = win_condition(world)?;
        let is_worth_a_detour = |loot: &Thing| match win_condition {
            WinCondition::Score => true,
            WinCondition::Survival => is_inside_ring(run, loot.position),
            WinCondition::Boss => here.within(loot.position, MAX_DETOUR),
            WinCondition::Exit | WinCondition::Treasure => false,
        };
        if let Some(step) = agent.loot(world, here, is_worth_a_detour) {
            return Some(step);
        }
        // If every bot went to the centre of the ring, the match would be a single fight.
        if win_condition == WinCondition::Survival
            && let Some(step) = agent.wander(world, here, |spot| is_inside_ring(run, spot))
        {
            return Some(step);
        }
        head_for_goal(agent, world, run, here).or_else(|| agent.go_to_exit(world, run, here))
    }
}

fn win_condition(world: &Replica) -> Option<WinCondition> {
    world.loadout().contest.as_ref().map(|contest| contest.win_condition)
}

/// Walks to the match's goal and takes the stairs or exit there, or explores if no path is known. Unless there is a
/// closing ring, the bot pauses for part of each second.
fn head_for_goal(agent: &mut Agent, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
    let contest = run.contest?;
    if agent.ticks % TICK_RATE < hesitation_ticks(agent.difficulty) && contest.ring_radius.is_none() {
        Some(Controls::NONE)
    } else if contest.has_treasure {
        agent.go_to_exit(world, run, here)
    } else if world.nearest_usable(here).is_some_and(|(_, archetype)| archetype.role == Role::Stairs) {
        Some(agent.tap(Controls::USE))
    } else if contest.goal.is_some_and(|goal| run.exits.iter().any(|exit| exit.tile == goal)) {
        agent.go_to_exit(world, run, here)
    } else if let Some(goal) = contest.goal.map(Tile::centre)
        && let Some(step) = agent.navigator.step_towards(here, goal, world)
    {
        Some(step)
    } else {
        agent.explore(world, here)
    }
}

/// Returns the ticks of each second for which a bot pauses on its way to the goal.
fn hesitation_ticks(difficulty: Difficulty) -> u32 {
    match difficulty {
        Difficulty::Easy => 9,
        Difficulty::Normal => 5,
        Difficulty::Hard => 1,
    }
}

/// Returns whether `spot` is inside the ring by a safe margin, or there is no ring.
fn is_inside_ring(run: &RunStatus, spot: Point) -> bool {
    let ring = run.contest.and_then(|contest| contest.goal.zip(contest.ring_radius));
    ring.is_none_or(|(centre, radius)| {
        let radius = i32::from(radius);
        spot.within(centre.centre(), (radius - RING_MARGIN_TILES).max(radius * 2 / 3) * TILE)
    })
}
