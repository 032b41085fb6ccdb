//! Summarises a hero's run for quests, trophies and dialogue, and scores the daily run.

use protocol::{CollapseSchedule, RunOutcome};

use super::hero::{Hero, team};
use super::result::RunSummary;
use super::world::{Rules, World};
use crate::content::RunTag;
use crate::progression::codex::CodexSubject;
use crate::progression::goal::GoalProgress;

/// Summarises a hero's run, which is about to end with `outcome`.
pub(super) fn summarise(
    World { rules, sim, biome, heroes, .. }: &World,
    hero: &Hero,
    outcome: &RunOutcome,
) -> RunSummary {
    let has_extracted = *outcome == RunOutcome::Extracted;
    let killer = if let RunOutcome::Died { killer } = outcome { Some(killer) } else { None };
    let is_rival = |name: &String| heroes.iter().any(|other| other.team != hero.team && other.player.name == *name);
    let tags = [
        (RunTag::Extracted, has_extracted),
        (RunTag::Late, has_extracted && rules.stage(sim.now) >= CollapseSchedule::FINAL),
        (RunTag::Died, killer.is_some() && hero.vitals.health <= 0),
        (RunTag::CaveIn, hero.vitals.is_crushed),
        (RunTag::Rival, killer.is_some_and(is_rival)),
        (RunTag::Timeout, killer.is_some() && sim.now >= rules.deadline),
        (RunTag::GaveUp, killer.is_some() && hero.player.has_given_up && hero.vitals.health > 0),
    ];
    let goals = hero.goals.iter().map(|goal| GoalProgress {
        owner: goal.def.owner.clone(),
        goal: goal.def.goal.clone(),
        amount: goal.amount(has_extracted, hero.body.position),
    });
    let content = &rules.content;
    let is_killed = |id: &&String| {
        let key = (CodexSubject::Enemy, (*id).clone());
        team::teammates(heroes, hero).chain([hero]).any(|member| member.record.encounters.get(&key) > Some(&0))
    };
    RunSummary {
        portal: rules.portal.id.clone(),
        biome: biome.clone(),
        tags: tags.into_iter().filter(|&(_, holds)| holds).map(|(tag, _)| tag).collect(),
        goals: goals.filter(|progress| progress.amount > 0).collect(),
        elites: hero.record.elites,
        rivals: hero.record.rivals,
        boons: hero.build.boons.held.len() as u32,
        is_deep: hero.depth > 0,
        vows: rules.modifiers.iter().filter(|modifier| modifier.is_vow()).count() as u8,
        major_kills: content.bosses.keys().chain(content.hunters.keys()).filter(is_killed).cloned().collect(),
        daily_score: daily_score(hero, rules).map(|score| match has_extracted {
            true => score,
            false => (u64::from(score) * u64::from(content.campaign.challenges.daily.death_percent) / 100) as u32,
        }),
    }
}

/// Returns the score that a hero of the daily run would have if it extracted now, or `None` in any other run.
pub(super) fn daily_score(hero: &Hero, rules: &Rules) -> Option<u32> {
    rules.is_daily.then(|| {
        let for_kills = u64::from(hero.record.kills) * u64::from(rules.content.campaign.challenges.daily.kill_points);
        (hero.inventory.wealth(&rules.content) + for_kills).try_into().unwrap_or(u32::MAX)
    })
}
