//! `Progress`: everything that a character has done in the campaign.

use std::collections::{BTreeMap, BTreeSet};

use strum::{EnumString, IntoStaticStr};

use super::last_run::LastRun;
use crate::content::{Content, Counter, Goal};
use crate::progression::codex::{CodexSubject, Encounters};

/// A kind of thing that a character gets only once for each id. The names are stored in the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum AwardKind {
    /// A quest that has been handed in.
    Quest,
    /// A trophy whose reward has been collected.
    Trophy,
    /// A level whose gift has been collected. The id is its number.
    Level,
    Upgrade,
    /// An item of the trader's changing stock that has been bought.
    Stock,
    /// A day whose daily run has paid. The id is its number.
    Daily,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The character's name, and the id of its class.
    pub name: String,
    pub class: String,
    /// The counters that are kept as numbers. [`Self::counter`] computes the others.
    pub counters: BTreeMap<Counter, u32>,
    pub encounters: Encounters,
    /// The amount done of each quest that has been accepted, by id.
    pub accepted: BTreeMap<String, u32>,
    pub awards: BTreeMap<AwardKind, BTreeSet<String>>,
    /// For each line of dialogue that has been heard, a number that is higher for a more recent one.
    pub heard: BTreeMap<String, u32>,
    /// The id of the quest that the player has chosen to track.
    pub tracked: Option<String>,
    pub last_run: Option<LastRun>,
}

impl Progress {
    pub fn has(&self, kind: AwardKind, id: &str) -> bool {
        self.awards.get(&kind).is_some_and(|ids| ids.contains(id))
    }

    pub fn add_award(&mut self, kind: AwardKind, id: &str) {
        self.awards.entry(kind).or_default().insert(id.into());
    }

    /// Returns whether something that opens after the quest `id`, or after none, is open.
    pub fn is_past(&self, id: Option<&String>) -> bool {
        id.is_none_or(|id| self.has(AwardKind::Quest, id))
    }

    /// Returns how many of an enemy, boss or hunter the character has killed.
    pub fn kills(&self, id: &str) -> u32 {
        self.encounters.get(&(CodexSubject::Enemy, id.into())).copied().unwrap_or(0)
    }

    pub fn counter(&self, counter: Counter, content: &Content) -> u32 {
        let count_awards = |kind| self.awards.get(&kind).map_or(0, BTreeSet::len);
        let count = match counter {
            Counter::Bosses => return content.bosses.keys().map(|id| self.kills(id)).sum(),
            Counter::Hunters => return content.hunters.keys().map(|id| self.kills(id)).sum(),
            Counter::Bestiary => content.enemies.keys().filter(|id| self.kills(id) > 0).count(),
            Counter::Uniques => self.encounters.keys().filter(|(subject, _)| *subject == CodexSubject::Unique).count(),
            Counter::Upgrades => count_awards(AwardKind::Upgrade),
            Counter::Quests => count_awards(AwardKind::Quest),
            Counter::DailyRuns => count_awards(AwardKind::Daily),
            Counter::Seals => {
                let seals = content.campaign.quests.iter().filter(|quest| matches!(quest.goal, Goal::Seal { .. }));
                seals.filter(|quest| self.has(AwardKind::Quest, &quest.id)).count()
            }
            _ => return self.stored(counter),
        };
        count as u32
    }

    pub fn add(&mut self, counter: Counter, amount: u32) {
        self.counters.insert(counter, self.stored(counter).saturating_add(amount));
    }

    /// Raises a counter to `value`, if it is lower.
    pub fn raise(&mut self, counter: Counter, value: u32) {
        self.counters.insert(counter, self.stored(counter).max(value));
    }

    pub(super) fn stored(&self, counter: Counter) -> u32 {
        self.counters.get(&counter).copied().unwrap_or(0)
    }
}
