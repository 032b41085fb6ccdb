//! Chooses the line that a keeper says.

use std::cmp::Reverse;

use protocol::QuestStage;

use super::last_run::LastRun;
use super::progress::{AwardKind, Progress};
use super::quests;
use crate::content::{Condition, Content, DialogueLine};

/// Returns the id and the line that a keeper would say now: the most specific fresh one that fits or, if none is
/// fresh, the one that fits and was heard longest ago.
pub fn choose<'a>(keeper: &str, progress: &Progress, content: &'a Content) -> Option<(&'a String, &'a DialogueLine)> {
    let lines = content.campaign.dialogue.iter().filter(|(_, line)| line.keeper == keeper);
    let fitting = lines.filter(|(_, line)| fits(&line.when, progress, content));
    fitting.min_by_key(|(id, line)| (progress.heard.get(*id), Reverse(specificity(&line.when))))
}

/// Records that a line has been heard. Returns `false`, and records nothing, if the line does not fit.
pub fn mark_heard(id: &str, progress: &mut Progress, content: &Content) -> bool {
    let is_valid = content.campaign.dialogue.get(id).is_some_and(|line| fits(&line.when, progress, content));
    if is_valid {
        let latest = progress.heard.values().max().copied().unwrap_or(0);
        progress.heard.insert(id.into(), latest.saturating_add(1));
    }
    is_valid
}

/// Returns a line's text, with its placeholders filled in.
pub fn text(line: &DialogueLine, progress: &Progress) -> String {
    let run = progress.last_run.as_ref();
    let found = run.zip(line.when.found).and_then(|(run, tag)| run.found.get(&tag));
    let lost = run.zip(line.when.lost).and_then(|(run, tag)| run.lost.get(&tag));
    let text = line.text.replace("{item}", found.or(lost).map_or("", String::as_str));
    with_name(&text.replace("{killer}", run.map_or("", |run| &run.killer_name)), progress)
}

/// Fills in the placeholder for the character's name, which any text of the story may have.
pub(super) fn with_name(text: &str, progress: &Progress) -> String {
    text.replace("{name}", &progress.name)
}

pub(super) fn fits(when: &Condition, progress: &Progress, content: &Content) -> bool {
    let is_active = |id: &String| {
        let stage = content.campaign.quest(id).and_then(|quest| quests::stage(quest, progress, content));
        stage == Some(QuestStage::Active)
    };
    progress.is_past(when.after.as_ref())
        && when.before.as_ref().is_none_or(|id| !progress.has(AwardKind::Quest, id))
        && when.during.as_ref().is_none_or(is_active)
        && when.upgrade.as_ref().is_none_or(|id| progress.has(AwardKind::Upgrade, id))
        && when.class.as_ref().is_none_or(|class| *class == progress.class)
        && when.counter.iter().all(|(&counter, &least)| progress.counter(counter, content) >= least)
        && (!when.is_about_last_run() || progress.last_run.as_ref().is_some_and(|run| fits_run(when, run)))
}

fn fits_run(when: &Condition, run: &LastRun) -> bool {
    when.run.is_none_or(|tag| run.tags.contains(&tag))
        && (when.killer.is_none() || when.killer == run.killer)
        && when.first_boss.as_ref().is_none_or(|id| run.first_bosses.contains(id))
        && when.biome.as_ref().is_none_or(|id| *id == run.biome)
        && when.portal.as_ref().is_none_or(|id| *id == run.portal)
        && when.found.is_none_or(|tag| run.found.contains_key(&tag))
        && when.lost.is_none_or(|tag| run.lost.contains_key(&tag))
}

/// Rates how soon a line's moment passes. A first boss comes once, the last run lasts until the next, a quest or a
/// chapter lasts for several, and the rest lasts for ever.
fn specificity(when: &Condition) -> u32 {
    let weights = [
        (when.first_boss.is_some(), 64),
        (when.killer.is_some() || when.lost.is_some(), 32),
        (when.found.is_some(), 16),
        (when.is_about_last_run(), 8),
        (when.during.is_some(), 4),
        (when.before.is_some(), 2),
        (when.after.is_some() || when.upgrade.is_some(), 1),
    ];
    weights.into_iter().filter(|&(holds, _)| holds).map(|(_, weight)| weight).sum()
}
