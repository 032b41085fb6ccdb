//! `Objective`: what the heroes are in a dungeon to do, as hooks that the dungeon calls.
//!
//! The dungeon runs the map, the enemies, combat and loot. The objective decides what is at stake and when the match
//! ends. `modes::registry` chooses one for each ruleset.

mod extraction;

use protocol::{ContestStatus, NoticeKind, Point, RunOutcome};

pub(crate) use self::extraction::Extraction;
use super::RunResult;
use super::hero::Hero;
use super::level::Level;
use super::world::{Digest, Rules, SimContext, World};
use crate::content::{PortalTier, Ruleset};
use crate::mode::{ChainEvent, Effects, Seat};

/// When a hero's death or exit is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RevealTiming {
    Now,
    /// The hero is frozen until the store has committed its result.
    AfterCommit,
}

/// The hooks through which a game mode sets a dungeon's goal, listed in the order in which a match calls them. An
/// objective's own state is part of the digest.
pub(crate) trait Objective: Digest + Send {
    /// Returns the match's name, as the players see it.
    fn title(&self, ruleset: &Ruleset, portal: &PortalTier) -> String;

    /// Changes the rules, before anything is generated.
    fn adjust_rules(&self, _rules: &mut Rules) {}

    /// Returns how many goal rooms a level has. These are far from the spawns, and hold the stairs, the exits and the
    /// objective's own things. `default_count` is one for each exit, plus one if the level has stairs.
    fn goal_room_count(&self, default_count: usize) -> usize {
        default_count
    }

    /// Places the objective's own things on an empty level. `goals` holds the centres of the goal rooms, and may be
    /// edited. Afterwards its first point gets the stairs if `has_stairs`, and every other point gets an exit.
    fn place_goals(&self, _level: &mut Level, _goals: &mut Vec<Point>, _has_stairs: bool, _sim: &mut SimContext) {}

    /// Runs once the levels and heroes exist, before the first tick.
    fn on_start(&mut self, _world: &mut World) {}

    /// Runs on the tick on which the exits open.
    fn on_exits_opened(&mut self, world: &mut World, effects: &mut Effects) {
        announce_open_exits(world, effects);
    }

    /// Runs one minute before a deadline that the players can see.
    fn on_last_minute(&mut self, world: &mut World, effects: &mut Effects);

    /// Runs when there is news of the blockchain that the match follows, unless the match is decided.
    fn on_chain_event(&mut self, _event: ChainEvent, _world: &mut World, _effects: &mut Effects) {}

    /// Runs on every tick, after the players' commands and before anything moves.
    fn before_gameplay(&mut self, _world: &mut World, _effects: &mut Effects) {}

    /// Returns whether the match is decided. Heroes can then only move, and everything else stands still.
    fn is_decided(&self) -> bool {
        false
    }

    /// Runs when a hero first sees an exit.
    fn on_exit_found(&mut self, _hero: &Hero, _effects: &mut Effects) {}

    /// Runs when a hero is downed.
    fn on_hero_downed(&mut self, _world: &mut World, _seat: Seat) {}

    /// Returns an outcome to end a hero's run on this tick, or `None` to let it continue. It is not called for a hero
    /// who has just died, extracted or been downed, or who is waiting to stand up without help.
    fn forced_outcome(&self, _world: &World, _hero: &Hero) -> Option<RunOutcome> {
        None
    }

    /// Runs when a hero's run ends, and may ask the store to commit `result`. The return value says whether to show the
    /// death or exit now or after that commit.
    fn on_run_ended(&mut self, hero: &Hero, result: RunResult, effects: &mut Effects) -> RevealTiming;

    /// Runs when the store has committed a seat's result.
    fn on_result_committed(&mut self, _seat: Seat, _effects: &mut Effects) {}

    /// Runs when a hero has left the world and its player is not spectating.
    fn on_hero_left(&mut self, _seat: Seat, _effects: &mut Effects) {}

    /// Runs last on every tick.
    fn after_gameplay(&mut self, _world: &mut World, _effects: &mut Effects) {}

    /// Returns a hero's place, points and goal in an arena match, for the HUD.
    fn status(&self, _world: &World, _hero: &Hero) -> Option<ContestStatus> {
        None
    }

    /// Returns whether every human player has finished, so that the match can be closed.
    fn is_over(&self, world: &World) -> bool;
}

pub(crate) fn announce_open_exits(world: &World, effects: &mut Effects) {
    world.notify_all("The exits are awake.", NoticeKind::ExitsOpen, effects);
}
