//! The one-time rewards of levels and trophies.

use protocol::{Currency, CurrencyAmount, Gauge, RewardCard};

use super::progress::{AwardKind, Progress};
use crate::content::{Content, Counter, Reward, TrophyDef, TrophyGoal};

/// A reward that has been earned and not collected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unclaimed {
    pub kind: AwardKind,
    pub id: String,
    pub reward: Reward,
}

/// Returns each level that has a gift, with the gift.
pub fn level_gifts(content: &Content) -> impl Iterator<Item = (u8, Reward)> {
    (2..=crate::progression::character::MAX_LEVEL).zip(content.campaign.rewards.levels.iter().copied())
}

pub fn trophy_progress(trophy: &TrophyDef, progress: &Progress, content: &Content) -> Gauge<u32> {
    match &trophy.needs {
        &TrophyGoal::Counter(counter, target) => Gauge::new(progress.counter(counter, content).min(target), target),
        TrophyGoal::Kill(ids) => {
            Gauge::new(ids.iter().filter(|id| progress.kills(id) > 0).count() as u32, ids.len() as u32)
        }
        TrophyGoal::Quest(id) => Gauge::new(progress.has(AwardKind::Quest, id).into(), 1),
    }
}

pub fn earned_trophies<'a>(progress: &Progress, content: &'a Content) -> Vec<&'a TrophyDef> {
    let is_earned = |trophy: &&TrophyDef| {
        let Gauge { current, max } = trophy_progress(trophy, progress, content);
        current >= max
    };
    content.campaign.rewards.trophies.iter().filter(is_earned).collect()
}

pub fn trophy_reward(trophy: &TrophyDef, content: &Content) -> Reward {
    content.campaign.rewards.medals[usize::from(trophy.medal)].reward
}

pub fn unclaimed(progress: &Progress, content: &Content) -> Vec<Unclaimed> {
    let level = progress.counter(Counter::Level, content);
    let gifts = level_gifts(content).filter(|&(needed, _)| u32::from(needed) <= level);
    let gifts = gifts.map(|(level, reward)| Unclaimed { kind: AwardKind::Level, id: level.to_string(), reward });
    let trophies = earned_trophies(progress, content).into_iter().map(|trophy| Unclaimed {
        kind: AwardKind::Trophy,
        id: trophy.id.clone(),
        reward: trophy_reward(trophy, content),
    });
    gifts.chain(trophies).filter(|it| !progress.has(it.kind, &it.id)).collect()
}

pub fn reward_card(reward: Reward) -> RewardCard {
    let of = |currency, amount: u16| RewardCard::Currency(CurrencyAmount { currency, amount: amount.into() });
    match reward {
        Reward::Crux(amount) => of(Currency::Crux, amount),
        Reward::Aether(amount) => of(Currency::Aether, amount),
        Reward::Core(amount) => of(Currency::Core, amount),
        Reward::Item(rarity) => RewardCard::Item(rarity),
    }
}
