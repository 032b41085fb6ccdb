//! Applies a portal run's result to a character's progress.

use protocol::{RunOutcome, TaskProgress};

use super::last_run::{LastRun, tag_items};
use super::progress::Progress;
use super::quests;
use crate::content::{Content, Counter, RunTag};
use crate::modes::dungeon::RunResult;
use crate::progression::codex::{CodexSubject, Encounters};
use crate::progression::goal::GoalOwner;
use crate::progression::item::{Item, count_set_pieces};

/// An extraction with less Crux than this, and no item found, counts as empty-handed.
const EMPTY_HAUL_CRUX: u32 = 40;

/// Returns what a run adds to the codex. A boss or a hunter counts for every member of the team that killed it.
pub fn encounters(result: &RunResult) -> Encounters {
    let mut encounters = result.encounters.clone();
    for id in &result.summary.major_kills {
        let kills = encounters.entry((CodexSubject::Enemy, id.clone())).or_default();
        *kills = (*kills).max(1);
    }
    encounters
}

/// Updates the last run, the counters, the encounters and the quests. Returns the quests that the run advanced.
pub fn apply(result: &RunResult, progress: &mut Progress, content: &Content) -> Vec<TaskProgress> {
    progress.last_run = Some(last_run(result, progress, content));
    count(result, progress, content);
    for (subject, count) in encounters(result) {
        let total = progress.encounters.entry(subject).or_default();
        *total = total.saturating_add(count);
    }
    let mut advanced = Vec::new();
    for goal in &result.summary.goals {
        if let GoalOwner::Quest(id) = &goal.owner
            && let Some(quest) = content.campaign.quest(id)
        {
            let before = quests::amount_done(quest, progress, content);
            let after = before.current.saturating_add(goal.amount).min(before.max);
            progress.accepted.insert(id.clone(), after);
            advanced.push(TaskProgress { task: quest.task.clone(), before: before.current, after, target: before.max });
        }
    }
    advanced
}

fn count(result: &RunResult, progress: &mut Progress, content: &Content) {
    let summary = &result.summary;
    progress.add(Counter::Kills, result.kills);
    progress.add(Counter::Elites, summary.elites);
    progress.add(Counter::Rivals, summary.rivals);
    progress.raise(Counter::MostBoons, summary.boons);
    match result.outcome {
        RunOutcome::Extracted => {
            for counter in [Counter::Runs, Counter::Extractions, Counter::Streak] {
                progress.add(counter, 1);
            }
            progress.add(Counter::Crux, result.crux);
            progress.add(Counter::LateExtractions, summary.tags.contains(&RunTag::Late).into());
            progress.add(Counter::DeepExtractions, summary.is_deep.into());
            progress.raise(Counter::BestStreak, progress.stored(Counter::Streak));
            progress.raise(Counter::BestHaul, result.crux);
            progress.raise(Counter::MostVows, summary.vows.into());
            let pieces = count_set_pieces(&Vec::from_iter(&result.worn), content).into_values().max();
            progress.raise(Counter::SetPieces, pieces.unwrap_or(0).into());
        }
        RunOutcome::Died { .. } => {
            progress.add(Counter::Runs, 1);
            progress.add(Counter::Deaths, 1);
            progress.counters.insert(Counter::Streak, 0);
        }
        RunOutcome::Withdrew | RunOutcome::Refunded => {}
    }
}

/// Describes a run. `progress` must not include it yet.
fn last_run(result: &RunResult, progress: &Progress, content: &Content) -> LastRun {
    let summary = &result.summary;
    let found: Vec<&Item> =
        result.worn.iter().chain(&result.carried).filter(|it| !result.brought.contains(&it.id)).collect();
    let best_haul = progress.stored(Counter::BestHaul);
    let haul = match result.outcome {
        RunOutcome::Extracted if best_haul > 0 && result.crux > best_haul => Some(RunTag::Rich),
        RunOutcome::Extracted if result.crux < EMPTY_HAUL_CRUX && found.is_empty() => Some(RunTag::Empty),
        _ => None,
    };
    let killer_name = if let RunOutcome::Died { killer } = &result.outcome { killer.as_str() } else { "" };
    let killer = content.killers().find(|(_, name)| *name == killer_name && !summary.tags.contains(&RunTag::Rival));
    let is_first = |id: &&String| content.bosses.contains_key(*id) && progress.kills(id) == 0;
    LastRun {
        portal: summary.portal.clone(),
        biome: summary.biome.clone(),
        tags: summary.tags.iter().copied().chain(haul).collect(),
        killer_name: killer_name.into(),
        killer: killer.map(|(id, _)| id.clone()),
        first_bosses: summary.major_kills.iter().filter(is_first).cloned().collect(),
        found: tag_items(found.into_iter(), content),
        lost: tag_items(result.destroyed.iter().chain(&result.left_behind), content),
    }
}
