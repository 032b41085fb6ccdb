//! Bounty Board rules: when bounties reset, how they are picked, and how runs count towards them.

use std::mem::discriminant;

use protocol::{Rarity, RunOutcome};
use strum::{EnumCount, IntoStaticStr, VariantArray};

use crate::content::{Bounty, Content, Reward, Task};
use crate::core::rng::Rng;
use crate::modes::dungeon::RunResult;
use crate::progression::campaign::awards::reward_card;
use crate::progression::goal::{GoalOwner, RunGoal};

pub(super) const DAY_SECONDS: i64 = 24 * 60 * 60;

/// Returns the number of whole days from the Unix epoch to `now`, which is in seconds.
pub fn day_number(now: i64) -> i64 {
    now.div_euclid(DAY_SECONDS)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, IntoStaticStr, VariantArray)]
pub enum Period {
    Daily,
    Weekly,
}

impl Period {
    pub const ALL: [Self; Self::COUNT] = *Self::VARIANTS.first_chunk().unwrap();

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Returns the next reset after `now`: midnight UTC, or for a week the midnight that begins Monday. Times are Unix
    /// seconds. Their epoch is a Thursday, so weeks are counted from four days after it.
    pub fn next_reset(self, now: i64) -> i64 {
        let (length, first) = match self {
            Self::Daily => (DAY_SECONDS, 0),
            Self::Weekly => (7 * DAY_SECONDS, 4 * DAY_SECONDS),
        };
        now.saturating_add(length - now.saturating_sub(first).rem_euclid(length))
    }

    /// Picks the daily bounties, of different kinds, or one weekly bounty. A day has two, plus `extra_daily`.
    pub fn pick_bounties(self, extra_daily: u8, content: &Content, rng: &mut Rng) -> Vec<Bounty> {
        let (mut pool, count) = match self {
            Self::Daily => (content.bounties.daily.clone(), 2 + usize::from(extra_daily)),
            Self::Weekly => (content.bounties.weekly.clone(), 1),
        };
        let mut chosen: Vec<Bounty> = Vec::new();
        rng.shuffle(&mut pool);
        for bounty in pool {
            if chosen.len() < count
                && chosen.iter().all(|other| discriminant(&other.task) != discriminant(&bounty.task))
            {
                chosen.push(bounty);
            }
        }
        chosen
    }
}

/// Returns how much a run adds to a task's progress.
pub fn progress(task: Task, run: &RunResult, content: &Content) -> u32 {
    match task {
        Task::Kill => run.kills,
        Task::Extract => (run.outcome == RunOutcome::Extracted).into(),
        Task::Collect(rarity) => run.finds_by_rarity[rarity as usize..].iter().copied().map(u32::from).sum(),
        Task::Hunt | Task::Fetch | Task::Escort => {
            let goals = run.summary.goals.iter().filter(|it| it.owner == GoalOwner::Bounty);
            goals.filter(|it| Some(&it.goal) == content.bounties.goal_for(task)).map(|it| it.amount).sum()
        }
    }
}

/// Returns the goal that an unfinished bounty puts in a run, if its task needs one. `done` is its progress.
pub fn run_goal(bounty: &Bounty, done: u16, content: &Content) -> Option<RunGoal> {
    let goal = content.bounties.goal_for(bounty.task).filter(|_| done < bounty.target)?.clone();
    let task = describe_task(&Bounty { target: 1, ..*bounty });
    Some(RunGoal { owner: GoalOwner::Bounty, task, goal, done, count: bounty.target })
}

pub fn describe_task(&Bounty { task, target, .. }: &Bounty) -> String {
    let plural = if target == 1 { "" } else { "s" };
    match task {
        Task::Kill => format!("Slay {target} foe{plural}"),
        Task::Extract if target == 1 => "Extract once".into(),
        Task::Extract => format!("Extract {target} times"),
        Task::Collect(Rarity::Common) => format!("Find {target} item{plural}"),
        Task::Collect(rarity) => format!("Find {target} item{plural}, {} or better", rarity.name().to_lowercase()),
        Task::Hunt if target == 1 => "Slay a wanted foe".into(),
        Task::Hunt => format!("Slay {target} wanted foes"),
        Task::Fetch if target == 1 => "Recover lost property".into(),
        Task::Fetch => format!("Recover lost property {target} times"),
        Task::Escort if target == 1 => "Bring a stray home".into(),
        Task::Escort => format!("Bring {target} strays home"),
    }
}

/// Returns the reward's icon and display text.
pub fn describe_reward(reward: Reward) -> (&'static str, String) {
    let icon = match reward {
        Reward::Crux(_) => "icon.crux",
        Reward::Aether(_) => "icon.aether",
        Reward::Core(_) => "icon.core",
        Reward::Item(_) => "icon.chest",
    };
    (icon, reward_card(reward).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_end_at_midnight_and_weeks_on_sunday_night() {
        // 28 December 2026, 00:00 UTC.
        const MONDAY: i64 = 1_798_416_000;
        let ends = |now| Period::ALL.map(|period| period.next_reset(now) - MONDAY);
        assert_eq!([ends(MONDAY - 1), ends(MONDAY)], [[0, 0], [DAY_SECONDS, 7 * DAY_SECONDS]]);
        assert_eq!(Period::ALL.map(|period| period.next_reset(0)), [DAY_SECONDS, 4 * DAY_SECONDS]);
        assert_eq!(Period::ALL.map(|period| period.next_reset(-1)), [0, 4 * DAY_SECONDS]);
    }
}
