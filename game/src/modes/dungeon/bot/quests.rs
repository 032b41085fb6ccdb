//! How a dungeon bot follows its quest tracker.

use protocol::{CollapseSchedule, Controls, Point, Replica, Role, RunStatus, TILE, Tracker, TrackerStep, Visibility};

use super::actions::is_in_trouble;
use super::agent::{Agent, BossState, stage};

impl Agent {
    /// Returns the tracker, if the bot follows it and still has the health and the time to.
    fn open_quest(&self, world: &Replica, run: &RunStatus) -> Option<Tracker> {
        let is_able = !is_in_trouble(run) && stage(world) < CollapseSchedule::CAVE_INS;
        run.tracker.filter(|_| self.follows_tracker && is_able)
    }

    /// Returns whether the bot is after the boss that its tracker points to.
    pub(super) fn has_boss_quest(&self, world: &Replica, run: &RunStatus) -> bool {
        self.open_quest(world, run).is_some_and(|tracker| tracker.step == TrackerStep::KillBoss)
    }

    /// Returns whether the bot should stay on this level, to kill or find something.
    pub(super) fn has_open_quest(&self, world: &Replica, run: &RunStatus) -> bool {
        self.open_quest(world, run).is_some_and(|it| !matches!(it.step, TrackerStep::Extract | TrackerStep::Done))
    }

    /// Walks to a seal, an object or a prisoner that the tracker asks for, if it is in view.
    pub(super) fn reach_quest_target(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let tracker = run.tracker.filter(|it| self.follows_tracker && it.step == TrackerStep::Reach)?;
        let target = tracker.target?.centre();
        let is_in_view = |role: &Role, at: Point| *role == Role::QuestTarget && at.within(target, TILE);
        let (thing, _) = world.visible_things().find(|(thing, it)| is_in_view(&it.role, thing.position))?;
        self.navigator.step_towards(here, thing.position, world)
    }

    /// Walks or explores towards the tracker's target.
    pub(super) fn seek_quest_target(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let target = self.open_quest(world, run)?.target?.centre();
        let avoided = if self.boss.is_off_limits(target) { BossState::Ignored } else { self.boss };
        if here.within(target, TILE) {
            return None;
        }
        let is_seen = world.visibility().get(target.tile()) != Visibility::Hidden;
        let direct = if is_seen { self.quest_navigator.step_towards(here, target, world) } else { None };
        direct.or_else(|| self.navigator.explore_towards(here, target, world, |spot| avoided.is_off_limits(spot)))
    }
}
