//! Campaign simulation: a middling bot plays from a new character to the ending, alone.

mod plan;
mod town;

use std::sync::Arc;

use protocol::{CollapseSchedule, RunOutcome};

use self::plan::RunPlan;
use self::town::Character;
use super::dungeon::{TOWN_SECONDS, half_map_chests, play_solo};
use crate::content::{Content, Counter};
use crate::modes::dungeon::bot::{Bot, Stay};
use crate::progression::campaign::{AwardKind, quests};

/// A career that has not reached the ending after this much play counts as stuck.
pub const MAX_SECONDS: u32 = 40 * 60 * 60;

/// Something that a player would count as progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Milestone {
    Level,
    Quest,
    Upgrade,
    Seal,
    Unique,
}

impl Milestone {
    pub const ALL: [Self; 5] = [Self::Level, Self::Quest, Self::Upgrade, Self::Seal, Self::Unique];

    fn counter(self) -> Counter {
        match self {
            Self::Level => Counter::Level,
            Self::Quest => Counter::Quests,
            Self::Upgrade => Counter::Upgrades,
            Self::Seal => Counter::Seals,
            Self::Unique => Counter::Uniques,
        }
    }
}

/// One run of a career, and the visit to town after it.
#[derive(Clone, Debug)]
pub struct CareerRun {
    /// The play time at the end of the visit.
    pub seconds: u32,
    pub portal: String,
    /// The id of the quest that the run was for, if any.
    pub quest: Option<String>,
    pub has_extracted: bool,
    pub level: u32,
    pub milestones: Vec<Milestone>,
}

#[derive(Clone, Debug, Default)]
pub struct Career {
    pub runs: Vec<CareerRun>,
    /// Whether the last run ended the story.
    pub is_finished: bool,
}

impl Career {
    pub fn seconds(&self) -> u32 {
        self.runs.last().map_or(0, |run| run.seconds)
    }

    pub fn first_seal_seconds(&self) -> Option<u32> {
        self.runs.iter().find(|run| run.milestones.contains(&Milestone::Seal)).map(|run| run.seconds)
    }

    /// Returns the longest time between two milestones, or from the last one to the career's end.
    pub fn longest_drought_seconds(&self) -> u32 {
        let reached = self.runs.iter().filter(|run| !run.milestones.is_empty()).map(|run| run.seconds);
        let times: Vec<u32> = [0].into_iter().chain(reached).chain([self.seconds()]).collect();
        times.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0)
    }
}

/// Plays a career. `plan.rs` has the bot's choice of run, and `town.rs` what it does between runs.
pub fn career(content: &Arc<Content>, class: &str, seed: u64) -> Career {
    let ending = content.campaign.last_main_quest();
    let mut character = Character::new(class, seed, content);
    let mut career = Career::default();
    character.visit_town(0);
    while !career.is_finished && career.seconds() < MAX_SECONDS {
        let counts = |it: &Character| Milestone::ALL.map(|milestone| it.progress.counter(milestone.counter(), content));
        let before = counts(&character);
        let has_just_died = career.runs.last().is_some_and(|run| !run.has_extracted);
        let RunPlan { portal, place, quest } = plan::choose(&character, career.seconds(), has_just_died, content);
        let mut hero = character.enter(portal);
        hero.goals = quests::run_goals(&character.progress, portal, place.biome, content);
        let bot = |seed| {
            let stay = if quest.is_some() { Stay::Never } else { Stay::ForChests(CollapseSchedule::HUNTER) };
            Bot::new(seed, half_map_chests(portal)).staying(stay).following_tracker()
        };
        let result = play_solo(content, portal, hero, bot, seed << 16 | career.runs.len() as u64, |mut setup| {
            setup.options.biome = Some(place.biome.into());
            setup.options.modifier = place.modifier.map(String::from);
            setup.with_newcomer_easing(content)
        });
        let seconds = career.seconds() + result.seconds + TOWN_SECONDS;
        let has_extracted = result.outcome == RunOutcome::Extracted;
        character.come_home(result);
        character.visit_town(seconds);

        let changes = Milestone::ALL.into_iter().zip(before.into_iter().zip(counts(&character)));
        career.runs.push(CareerRun {
            seconds,
            portal: portal.id.clone(),
            quest: quest.map(|quest| quest.id.clone()),
            has_extracted,
            level: character.progress.counter(Counter::Level, content),
            milestones: changes.filter(|(_, (before, after))| after > before).map(|(it, _)| it).collect(),
        });
        career.is_finished = ending.is_none_or(|quest| character.progress.has(AwardKind::Quest, &quest.id));
    }
    career
}
