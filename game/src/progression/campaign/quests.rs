//! Which stage each quest is at, which one is tracked, and which goals a run can advance.

use protocol::{Gauge, QuestStage};

use super::progress::{AwardKind, Progress};
use crate::content::{Content, Counter, Goal, PortalTier, QuestDef};
use crate::progression::goal::{GoalOwner, RunGoal};

/// Returns a quest's stage, or `None` if it has not come up yet or is finished.
pub fn stage(quest: &QuestDef, progress: &Progress, content: &Content) -> Option<QuestStage> {
    let has_come_up = quest.after.iter().all(|id| progress.has(AwardKind::Quest, id));
    if !has_come_up || progress.has(AwardKind::Quest, &quest.id) {
        return None;
    }
    let is_accepted = progress.accepted.contains_key(&quest.id);
    let Gauge { current, max } = amount_done(quest, progress, content);
    Some(if !is_accepted && progress.counter(Counter::Level, content) < quest.level.into() {
        QuestStage::NeedsLevel
    } else if !is_accepted && !quest.offer.is_empty() {
        QuestStage::Offered
    } else if current < max {
        QuestStage::Active
    } else {
        QuestStage::Done
    })
}

pub fn amount_done(quest: &QuestDef, progress: &Progress, content: &Content) -> Gauge<u32> {
    let done = match quest.goal {
        Goal::Counter(counter) => progress.counter(counter, content),
        _ => progress.accepted.get(&quest.id).copied().unwrap_or(0),
    };
    Gauge::new(done.min(quest.count.into()), quest.count.into())
}

/// Returns the quests that have come up and are not finished. The first is the tracked one: the player's choice, or
/// else the next of the main chain. A quest that waits for a level comes after those that do not.
pub fn open<'a>(progress: &Progress, content: &'a Content) -> Vec<(&'a QuestDef, QuestStage)> {
    let quests = content.campaign.quests.iter();
    let mut open: Vec<_> = quests.filter_map(|quest| Some((quest, stage(quest, progress, content)?))).collect();
    open.sort_by_key(|&(quest, stage)| {
        let is_placeless = matches!(quest.goal, Goal::Counter(_)) && stage == QuestStage::Active && !quest.is_main;
        (progress.tracked.as_ref() != Some(&quest.id), is_placeless, stage == QuestStage::NeedsLevel, !quest.is_main)
    });
    open
}

/// Returns the active quests whose goals are met in a dungeon, with the tracked one first.
pub fn in_dungeons<'a>(progress: &Progress, content: &'a Content) -> impl Iterator<Item = &'a QuestDef> + use<'a> {
    let active = open(progress, content).into_iter().filter(|&(_, stage)| stage == QuestStage::Active);
    active.map(|(quest, _)| quest).filter(|quest| !matches!(quest.goal, Goal::Counter(_)))
}

/// Returns the goals of the quests that a run through `portal` into `biome` can advance.
pub fn run_goals(progress: &Progress, portal: &PortalTier, biome: &str, content: &Content) -> Vec<RunGoal> {
    let is_here = |quest: &&QuestDef| {
        content.portal_counts_for(quest, portal) && quest.biome.as_ref().is_none_or(|wanted| wanted == biome)
    };
    let goal = |quest: &QuestDef| RunGoal {
        owner: GoalOwner::Quest(quest.id.clone()),
        task: quest.task.clone(),
        goal: quest.goal.clone(),
        done: amount_done(quest, progress, content).current as u16,
        count: quest.count.into(),
    };
    in_dungeons(progress, content).filter(is_here).map(goal).collect()
}
