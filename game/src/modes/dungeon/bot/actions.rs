//! The things that a dungeon bot can do. Each returns the buttons for this tick, or `None` if it does not apply.

use protocol::{
    CollapseSchedule, Controls, KnownExit, MoveState, Point, Replica, Role, RunStatus, StatusFlags, TILE, Teammate,
    Thing, Visibility,
};

use super::agent::{Agent, BossState, role, stage};
use super::combat::{self, hostiles, is_boss, is_hunter};
use super::team;
use crate::content::TICK_RATE;

/// The distance that the bot keeps from its leader.
const FOLLOW_DISTANCE: i32 = 2 * TILE;
/// If its leader is another bot and further away than this, the bot stops looting and catches up.
const CATCH_UP_DISTANCE: i32 = 8 * TILE;
/// The maximum offset of a wander goal, on each axis.
const MAX_WANDER_TILES: i32 = 16;
/// How many random spots the bot tries on one tick, in search of a wander goal.
const WANDER_ATTEMPTS: u8 = 16;
/// Once the cave-ins have begun, the bot leaves the guide only for an exit within this distance.
const COLLAPSE_DETOUR: i32 = 9 * TILE;
/// The bot ignores an exit that will close within this time.
const EXIT_MARGIN_TICKS: u32 = 8 * TICK_RATE;

impl Agent {
    /// When low on health and out of potions, flees from a healthier rival, and dodges if the rival is close.
    pub(super) fn retreat(&mut self, world: &Replica, run: &RunStatus, body: &MoveState) -> Option<Controls> {
        if !is_in_trouble(run) {
            return None;
        }
        let here = body.position;
        let health_lost = world.thing(world.status().me)?.health_lost;
        let is_threat = |thing: &&Thing| thing.flags.has(StatusFlags::RIVAL) && thing.health_lost < health_lost;
        let threat =
            hostiles(world, here).filter(is_threat).min_by_key(|thing| here.distance(thing.position))?.position;
        // A cornered bot fights.
        let direction = combat::escape_direction(threat, world, here)?;
        let dodge = if here.within(threat, 2 * TILE) { self.tap(Controls::DODGE) } else { Controls::NONE };
        Some(Controls::towards(direction) | dodge)
    }

    /// Revives a downed teammate, unless an enemy is in melee range.
    pub(super) fn revive_teammate(&mut self, world: &Replica, here: Point) -> Option<Controls> {
        let downed = team::nearest_downed(world, here)?;
        if hostiles(world, here).any(|thing| here.within(thing.position, TILE * 3 / 2)) {
            None
        } else if world.nearest_usable(here).is_some_and(|(thing, _)| thing.id == downed.id) {
            Some(self.tap(Controls::USE))
        } else {
            self.navigator.step_towards(here, downed.position, world)
        }
    }

    /// Stays near the leader. Goes to an exit once the leader is extracting, or if `is_late`. If the leader is out of
    /// sight, goes to their last known position and then explores. If they are on another level, takes the stairs.
    pub(super) fn follow(
        &mut self,
        leader: &Teammate,
        is_late: bool,
        world: &Replica,
        run: &RunStatus,
        here: Point,
    ) -> Option<Controls> {
        let seen =
            world.thing(leader.thing).filter(|it| world.visibility().get(it.position.tile()) != Visibility::Hidden);
        if seen.is_some_and(|leader| leader.flags.has(StatusFlags::EXTRACTING)) || is_late {
            return self.go_to_exit(world, run, here);
        }
        if team::is_on_another_level(leader, world) {
            return self.descend(world, here);
        }
        self.leader_position = seen
            .map(|leader| leader.position)
            .or(self.leader_position.filter(|&leader_position| !here.within(leader_position, TILE)));
        let Some(leader_position) = self.leader_position else { return self.explore(world, here) };
        let may_loot = leader.is_bot && seen.is_some() && here.within(leader_position, CATCH_UP_DISTANCE);
        if may_loot
            && let Some(step) =
                self.loot(world, here, |target| leader_position.within(target.position, CATCH_UP_DISTANCE / 2))
        {
            return Some(step);
        }
        if seen.is_some() && here.within(leader_position, FOLLOW_DISTANCE) {
            return Some(Controls::NONE);
        }
        self.navigator.step_towards(here, leader_position, world)
    }

    /// Attacks or approaches the nearest enemy or rival worth fighting. If `is_weak`, the bot fights a rival only at
    /// close range. It fights a boss if `follows_human`, or if it is hunting the boss and is not weak.
    pub(super) fn fight(
        &mut self,
        world: &Replica,
        body: &MoveState,
        is_weak: bool,
        follows_human: bool,
    ) -> Option<Controls> {
        let here = body.position;
        let reach = i32::from(world.loadout().move_config.attack_reach);
        let is_worth_fighting = |thing: &&Thing| match self.boss {
            boss if is_boss(world, thing) => follows_human || boss == BossState::Hunted && !is_weak,
            _ if self.is_fleeing && is_hunter(world, thing) => {
                self.exit.is_some_and(|exit| here.within(exit, 3 * TILE) && exit.within(thing.position, 4 * TILE))
            }
            // In the last stage, a fight with a rival leaves neither the time to extract.
            _ if thing.flags.has(StatusFlags::RIVAL) && stage(world) >= CollapseSchedule::FINAL => false,
            _ if here.within(thing.position, reach.min(2 * TILE)) => true,
            _ => !(self.has_given_up(thing.id) || is_weak && thing.flags.has(StatusFlags::RIVAL)),
        };
        // An enemy under a ward comes last, so that the bot goes for the warder.
        let priority = |thing: &&Thing| {
            let is_warded = thing.flags.has(StatusFlags::SHIELDED) && !thing.flags.has(StatusFlags::RIVAL);
            (is_warded, here.distance(thing.position))
        };
        let target = hostiles(world, here).filter(is_worth_fighting).min_by_key(priority)?;
        let health_lost = self.enemy_health_lost.entry(target.id).or_default();
        let effort = self.ticks_on_target.entry(target.id).or_default();
        *effort = if target.health_lost > *health_lost { 0 } else { *effort + 1 };
        *health_lost = target.health_lost.max(*health_lost);
        // If the target has lost no health for a while, something probably blocks the bot's shots, so it moves closer.
        let is_blocked = *effort % (3 * TICK_RATE) > TICK_RATE * 5 / 2 && !here.within(target.position, 2 * TILE);
        let attack = combat::engage(world, body, target, self.ticks).filter(|_| !is_blocked);
        attack.or_else(|| self.navigator.step_towards(here, target.position, world))
    }

    /// Walks to the nearest edge of the explored map, keeping away from a boss that the bot avoids. Once the
    /// cave-ins have begun, it follows the guide instead.
    pub fn explore(&mut self, world: &Replica, here: Point) -> Option<Controls> {
        if stage(world) >= CollapseSchedule::CAVE_INS {
            return self.follow_guide(world, here);
        }
        let boss = self.boss;
        if world.zone().is_dark { self.navigator.explore(here, world, |spot| boss.is_off_limits(spot)) } else { None }
    }

    /// Walks between random spots that pass `is_allowed`.
    pub fn wander(&mut self, world: &Replica, here: Point, is_allowed: impl Fn(Point) -> bool) -> Option<Controls> {
        let is_valid =
            |&spot: &Point| !world.terrain().kind(spot.tile()).solid && is_allowed(spot) && !here.within(spot, TILE);
        let mut goal = self.wander_goal.take().filter(is_valid);
        for _ in 0..WANDER_ATTEMPTS {
            if goal.is_some() {
                break;
            }
            let dx = self.rng.between(-MAX_WANDER_TILES, MAX_WANDER_TILES);
            let dy = self.rng.between(-MAX_WANDER_TILES, MAX_WANDER_TILES);
            goal = Some(here.tile().offset(dx, dy).centre()).filter(is_valid);
        }
        let step = self.navigator.step_towards(here, goal?, world)?;
        self.wander_goal = goal;
        Some(step)
    }

    /// Walks to a known exit that the hero can use in time, unlocks it, and extracts there once it is open. With no such
    /// exit in reach, it follows the guide to the last exit, if there is one.
    pub fn go_to_exit(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let is_collapsing = stage(world) >= CollapseSchedule::CAVE_INS;
        let is_usable = |exit: &&KnownExit| {
            let is_safe = here.within(exit.tile.centre(), COLLAPSE_DETOUR)
                && exit.closes_at.is_none_or(|tick| tick > world.tick() + EXIT_MARGIN_TICKS);
            run.can_unlock(exit) && (is_safe || !is_collapsing)
        };
        // The bot keeps its chosen exit unless another is under half as far, or it could oscillate between two.
        let weighted_distance = |exit: &&KnownExit| {
            here.distance(exit.tile.centre()) * if Some(exit.tile.centre()) == self.exit { 1 } else { 2 }
        };
        let Some(exit) = run.exits.iter().filter(is_usable).min_by_key(weighted_distance) else {
            return self.follow_guide(world, here);
        };
        self.exit = Some(exit.tile.centre());
        if !here.within(exit.tile.centre(), i32::from(run.exit_radius) / 2) {
            return self
                .navigator
                .step_towards(here, exit.tile.centre(), world)
                .or_else(|| self.follow_guide(world, here));
        }
        Some(match exit.lock {
            Some(_) => self.tap(Controls::USE),
            None if world.tick() >= run.exits_open_tick => Controls::EXTRACT,
            None => Controls::NONE,
        })
    }

    /// Walks towards the light that leads to the last exit, if the cave-ins have begun.
    pub(super) fn follow_guide(&mut self, world: &Replica, here: Point) -> Option<Controls> {
        let guide = world.things().iter().rev().find(|thing| role(world, thing) == Some(&Role::Guide))?;
        self.navigator.step_towards(here, guide.position, world)
    }

    /// Walks to the stairs, if the bot has seen any, and takes them.
    pub(super) fn descend(&mut self, world: &Replica, here: Point) -> Option<Controls> {
        let stairs = self.stairs.filter(|_| stage(world) < CollapseSchedule::CAVE_INS)?;
        if world.nearest_usable(here).is_some_and(|(_, archetype)| archetype.role == Role::Stairs) {
            return Some(self.tap(Controls::USE));
        }
        self.navigator.step_towards(here, stairs, world)
    }
}

/// Returns whether the hero is low on health and out of potions.
pub(super) fn is_in_trouble(run: &RunStatus) -> bool {
    run.health.current < run.health.max / 3 && run.potions.current == 0
}
