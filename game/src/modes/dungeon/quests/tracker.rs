//! Chooses the goal that a hero's HUD follows, and words each of its steps.

use protocol::{Gauge, Tracker, TrackerStep};

use crate::content::Goal;
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::hero::goals::{GoalState, HeroGoal};
use crate::modes::dungeon::level::Level;

/// The places of a goal's three texts: the task, reaching its object or prisoner, and getting that out.
const TASK: u8 = 0;
const REACH: u8 = 1;
const GET_OUT: u8 = 2;
const TEXTS_PER_GOAL: u8 = 3;

pub(super) fn texts(HeroGoal { def, .. }: &HeroGoal) -> [String; TEXTS_PER_GOAL as usize] {
    let task = def.task.clone();
    match &def.goal {
        Goal::Seal { .. } => [task, "Take the seal".into(), "Carry the seal out".into()],
        Goal::Fetch { .. } => [task.clone(), task, "Carry it out".into()],
        Goal::Escort { .. } => [task, "Go back for them".into(), "Lead them to an exit".into()],
        _ => [task.clone(), task.clone(), task],
    }
}

/// Returns the tracker for the hero's first goal that can still be met. Once that is met, the tracker moves on to the
/// next, and stays on the last that was met if there is none.
pub(in crate::modes::dungeon) fn current(hero: &Hero, level: &Level) -> Option<Tracker> {
    let mut trackers = (0..).zip(&hero.goals).filter_map(|(number, goal)| tracker(number, goal, hero, level));
    trackers.clone().find(|tracker| tracker.step != TrackerStep::Done).or_else(|| trackers.next())
}

fn tracker(number: u8, HeroGoal { def, state }: &HeroGoal, hero: &Hero, level: &Level) -> Option<Tracker> {
    let (step, text, gained, target) = match state {
        GoalState::Counting(kills) if def.done + kills >= def.count => (TrackerStep::Done, TASK, *kills, None),
        GoalState::Counting(kills) => (TrackerStep::KillMany, TASK, *kills, None),
        &GoalState::Hunting { lair, .. } if def.goal.boss().is_some() => (TrackerStep::KillBoss, TASK, 0, Some(lair)),
        &GoalState::Hunting { enemy, lair } => {
            let position = level.enemies.iter().find(|it| it.thing.id == enemy).map(|it| it.thing.position);
            // The target is coarse, so that the status is not sent again at each of the enemy's steps.
            let room = position.and_then(|at| level.plan.room_at(at.tile()));
            (TrackerStep::KillElite, TASK, 0, Some(room.map_or(lair, |room| level.plan.rooms[room].centre)))
        }
        GoalState::Waiting(thing) => {
            let text = if matches!(def.goal, Goal::Seal { .. }) { REACH } else { TASK };
            (TrackerStep::Reach, text, 0, Some(thing.position.tile()))
        }
        GoalState::Escorting(prisoner) if !prisoner.is_with(hero.body.position) => {
            (TrackerStep::Reach, REACH, 0, Some(prisoner.thing.position.tile()))
        }
        GoalState::Escorting(_) | GoalState::Carrying => (TrackerStep::Extract, GET_OUT, 0, None),
        GoalState::Done => (TrackerStep::Done, TASK, 1, None),
        GoalState::Lost => return None,
    };
    let text = number.checked_mul(TEXTS_PER_GOAL)?.checked_add(text)?;
    Some(Tracker { text, step, progress: Gauge::new(def.done + gained, def.count), target })
}
