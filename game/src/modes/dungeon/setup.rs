//! A dungeon's set-up, the rules derived from it, and the simulation context that all its parts share.

use std::sync::Arc;

use protocol::{Archetype, ItemId, Point, Thing};
use serde::{Deserialize, Serialize};

use crate::content::{ArenaRules, Content, Deadline, Difficulty, EnemyScaling, PortalTier, Ruleset, TICK_RATE};
use crate::core::entities::{ArchetypeTable, TransientIds};
use crate::core::rng::{Rng, RngStream, Seed};
use crate::mode::SetupError;
use crate::progression::character::{CharacterSetup, LevelProgress};

pub const MAX_HEROES: usize = 8;
/// The number of item ids reserved for a run. No dungeon comes near dropping that many items.
pub const ITEM_IDS_PER_RUN: i64 = 1 << 16;
/// The enemy strength added for each teammate, in percent. It is mostly health, because an attack still hits only one
/// hero.
const STRENGTH_PER_TEAMMATE: EnemyScaling = EnemyScaling { health: 45, attack: 5 };

/// Everything, besides the content, that a dungeon is generated from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub seed: Seed,
    pub ruleset: String,
    pub portal: String,
    /// The first of the [`ITEM_IDS_PER_RUN`] ids that drops use.
    pub first_item: ItemId,
    /// The heroes, indexed by seat.
    pub roster: Vec<CharacterSetup>,
    pub terms: MatchOptions,
}

impl Setup {
    /// Sets `is_gentle`, which weakens enemies, if every human player is at level 1 and the ruleset has no rivals.
    pub fn with_newcomer_easing(mut self, content: &Content) -> Self {
        let is_new = |hero: &CharacterSetup| hero.bot || LevelProgress::from_experience(hero.experience).level == 1;
        self.terms.is_gentle = !content.rulesets[&self.ruleset].rivals && self.roster.iter().all(is_new);
        self
    }
}

/// The options that an arena lobby's host has set, and whether a portal run is eased for newcomers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchOptions {
    /// The time limit. The ruleset's kind of deadline decides whether this or `chain` is used.
    pub minutes: u16,
    pub chain: String,
    pub skill: Difficulty,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_gentle: bool,
}

/// Rolls the tick of a hidden deadline. Every tick has the same chance of being the last, which gives the discrete form
/// of the exponential distribution.
pub(crate) fn roll_collapse_tick(mean_seconds: u16, seed: Seed) -> u32 {
    let (mut rng, mean) = (Rng::new(seed, RngStream::Deadline), u32::from(mean_seconds) * TICK_RATE);
    (1..u32::MAX).find(|_| rng.below(mean) == 0).unwrap_or(u32::MAX)
}

/// The settings that do not change during a run.
pub(crate) struct Rules {
    pub content: Arc<Content>,
    pub ruleset: Ruleset,
    pub portal: PortalTier,
    /// The enemies' strength: the portal's, scaled for the largest team.
    pub strength: EnemyScaling,
    pub deadline: u32,
    pub shows_clock: bool,
}

impl Rules {
    pub fn new(setup: &Setup, content: Arc<Content>) -> Result<Self, SetupError> {
        if !(1..=MAX_HEROES).contains(&setup.roster.len()) {
            return Err(SetupError::Roster);
        }
        let ruleset = content.rulesets.get(&setup.ruleset).ok_or_else(|| SetupError::Ruleset(setup.ruleset.clone()))?;
        let portal = content.portal(&setup.portal).ok_or_else(|| SetupError::Portal(setup.portal.clone()))?;
        let (mut ruleset, mut portal, mut hidden_deadline) = (ruleset.clone(), portal.clone(), None);
        if let Some(arena) = &ruleset.arena {
            (portal.rooms, portal.packs, portal.strength) = (arena.rooms, arena.packs, arena.strength);
            (portal.compactor_chance, portal.cage.chance, portal.boss_cores, portal.riches.aether) = (0, 0, 0, 0);
            (portal.minutes, ruleset.extra_rooms) = (setup.terms.minutes, [0, 0]);
            ruleset.downed = if arena.recovers.0 > 0 { arena.recovers } else { ruleset.downed };
            if let Deadline::Chain = arena.deadline {
                let chain = content.chains.get(&setup.terms.chain);
                (ruleset.levels, portal.rooms, hidden_deadline) =
                    (chain.levels, chain.rooms, Some(roll_collapse_tick(chain.mean_seconds, setup.seed)));
            }
        }
        if let Some(eased) = portal.newcomers.filter(|_| setup.terms.is_gentle) {
            let (base, scale) =
                (portal.strength, |base: u16, eased: u16| (u32::from(base) * u32::from(eased)).div_ceil(100) as u16);
            portal.strength =
                EnemyScaling { health: scale(base.health, eased.health), attack: scale(base.attack, eased.attack) };
        }
        let team_size = |team| setup.roster.iter().filter(|character| character.team == team).count() as u16;
        let teammates = setup.roster.iter().map(|character| team_size(character.team) - 1).max().unwrap_or(0);
        let scale_for_team =
            |percent: u16, each: u16| (u32::from(percent) * u32::from(100 + each * teammates) / 100) as u16;
        Ok(Self {
            strength: EnemyScaling {
                health: scale_for_team(portal.strength.health, STRENGTH_PER_TEAMMATE.health),
                attack: scale_for_team(portal.strength.attack, STRENGTH_PER_TEAMMATE.attack),
            },
            deadline: hidden_deadline.unwrap_or(u32::from(portal.minutes) * 60 * TICK_RATE),
            shows_clock: hidden_deadline.is_none(),
            ruleset,
            portal,
            content,
        })
    }

    pub fn is_contest(&self) -> bool {
        self.ruleset.arena.is_some()
    }

    /// Returns whether a truce is in force, during which no hero can damage another.
    pub fn is_truce(&self, now: u32) -> bool {
        self.arena_matches(|arena| now < arena.truce.0)
    }

    /// Returns whether the run is an arena match whose rules satisfy `predicate`.
    pub fn arena_matches(&self, predicate: impl Fn(&ArenaRules) -> bool) -> bool {
        self.ruleset.arena.as_ref().is_some_and(predicate)
    }
}

/// The mutable state that the whole simulation shares: the current tick, the RNG streams and the id allocators.
#[derive(Hash)]
pub(crate) struct SimContext {
    pub now: u32,
    pub loot_rng: Rng,
    pub ai_rng: Rng,
    pub combat_rng: Rng,
    pub archetypes: ArchetypeTable,
    transient_ids: TransientIds,
    next_item: ItemId,
}

impl SimContext {
    pub fn new(setup: &Setup) -> Self {
        Self {
            now: 0,
            loot_rng: Rng::new(setup.seed, RngStream::Loot),
            ai_rng: Rng::new(setup.seed, RngStream::Ai),
            combat_rng: Rng::new(setup.seed, RngStream::Combat),
            archetypes: ArchetypeTable::default(),
            transient_ids: TransientIds::default(),
            next_item: setup.first_item,
        }
    }

    pub fn spawn(&mut self, archetype: Archetype, position: Point) -> Thing {
        self.archetypes.spawn(archetype, position, self.now)
    }

    /// Spawns a thing that lasts only a few seconds, so that its id can be reused.
    pub fn spawn_transient(&mut self, archetype: Archetype, position: Point) -> Thing {
        Thing {
            id: self.transient_ids.next(),
            archetype: self.archetypes.intern(archetype),
            position,
            pose_tick: self.now,
            ..Thing::default()
        }
    }

    pub fn allocate_item_id(&mut self) -> ItemId {
        self.next_item.0 += 1;
        ItemId(self.next_item.0 - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::headless::run_setup;

    #[test]
    fn a_run_is_gentle_only_on_the_first_portal_for_newcomers_with_no_rivals() {
        let content = Arc::new(Content::embedded().unwrap());
        let is_gentle = |portal, ruleset, level| {
            let mut setup = run_setup(1.into(), portal, ruleset, &[2], false, &content);
            setup.roster[1].experience = LevelProgress::experience_at(level);
            let attack = |setup: &Setup| Rules::new(setup, content.clone()).unwrap().strength.attack;
            attack(&setup) > attack(&setup.with_newcomer_easing(&content))
        };
        assert!(is_gentle("unstable", "pve", 1));
        assert!(!is_gentle("unstable", "pve", 2));
        assert!(!is_gentle("unstable", "pvpve", 1));
        assert!(!is_gentle("stable", "pve", 1));
    }
}
