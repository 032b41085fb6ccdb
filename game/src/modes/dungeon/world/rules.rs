//! `Rules`: the settings of one dungeon, from its ruleset, its portal and its objective.

use std::sync::Arc;

use protocol::CollapseSchedule;

use crate::content::{Content, DeepLevel, EnemyScaling, ModifierDef, PortalTier, Ruleset, TICK_RATE};
use crate::mode::SetupError;
use crate::modes::dungeon::{MAX_HEROES, Setup};
use crate::progression::portal::newcomer_scaling;

pub(crate) const TICKS_PER_MINUTE: u32 = 60 * TICK_RATE;
/// The enemy strength added for each teammate, in percent. It is mostly health, because a team deals more damage than
/// one hero, but each of its heroes is no tougher.
const STRENGTH_PER_TEAMMATE: EnemyScaling = EnemyScaling { health: 45, attack: 5 };

/// How strong one level's enemies are, and how rich its loot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LevelTuning {
    pub enemy_scaling: EnemyScaling,
    /// The multiplier for the portal's currency drops, in percent.
    pub riches: u32,
    /// The number of tiers by which each chest is raised.
    pub luck: u8,
}

/// The settings that do not change during a run. The objective may adjust any of them before it starts.
pub(crate) struct Rules {
    pub content: Arc<Content>,
    pub ruleset: Ruleset,
    pub portal: PortalTier,
    /// The multipliers for enemies' health and attack, in percent: the portal's, scaled up for the size of the largest
    /// team.
    pub enemy_scaling: EnemyScaling,
    /// The tick on which time runs out.
    pub deadline: u32,
    /// Whether players are told the deadline.
    pub shows_clock: bool,
    /// The tick before which no hero can damage another.
    pub truce_end_tick: u32,
    /// Whether a downed hero stands up again without help, any number of times.
    pub self_revives: bool,
    /// Whether a dead hero's player can spectate rivals as well as teammates.
    pub can_spectate_rivals: bool,
    /// Whether the whole map is shown from the start.
    pub is_map_revealed: bool,
    /// Whether all teams spawn in one room.
    pub has_shared_spawn: bool,
    /// The stages of the collapse. With `None`, there is none, and exits are neither locked nor guarded.
    pub collapse: Option<CollapseSchedule>,
    /// How the last level differs from the others, if it does.
    pub deep_level: Option<DeepLevel>,
    /// Whether levels have special rooms, and heroes find boons and consumables.
    pub has_extras: bool,
    /// The day's modifier and the vows.
    pub modifiers: Vec<Arc<ModifierDef>>,
    /// Whether this is the daily run, whose hero is lent and keeps nothing but a score.
    pub is_daily: bool,
}

impl Rules {
    /// Returns the unscaled rules, as the content gives them. Call `Objective::adjust_rules` next, and then
    /// [`Self::scale_enemies`].
    pub fn new(setup: &Setup, content: Arc<Content>) -> Result<Self, SetupError> {
        if !(1..=MAX_HEROES).contains(&setup.roster.len()) {
            return Err(SetupError::Roster);
        }
        let ruleset = content.rulesets.get(&setup.ruleset).ok_or_else(|| SetupError::Ruleset(setup.ruleset.clone()))?;
        let portal = content.portal(&setup.portal).ok_or_else(|| SetupError::Portal(setup.portal.clone()))?;
        let modifiers = setup.options.modifier.iter().chain(&setup.options.vows);
        Ok(Self {
            ruleset: ruleset.clone(),
            portal: portal.clone(),
            enemy_scaling: portal.strength,
            deadline: u32::from(portal.minutes) * TICKS_PER_MINUTE,
            shows_clock: true,
            truce_end_tick: 0,
            self_revives: false,
            can_spectate_rivals: false,
            is_map_revealed: false,
            has_shared_spawn: false,
            collapse: None,
            deep_level: None,
            has_extras: false,
            modifiers: modifiers.filter_map(|id| content.modifiers.get(id)).cloned().collect(),
            is_daily: setup.options.daily_seed.is_some(),
            content,
        })
    }

    /// Sets `enemy_scaling` from the portal, the modifiers, the easing for newcomers and the size of the largest team.
    pub fn scale_enemies(&mut self, setup: &Setup) {
        let easing = setup.options.newcomer_level.and_then(|level| newcomer_scaling(&self.portal, level));
        let of_modifiers = self.modifiers.iter().filter_map(|modifier| modifier.strength);
        let base = easing.into_iter().chain(of_modifiers).fold(self.portal.strength, EnemyScaling::times);
        let team_size = |team| setup.roster.iter().filter(|character| character.team == team).count() as u16;
        let teammates = setup.roster.iter().map(|character| team_size(character.team) - 1).max().unwrap_or(0);
        let scale_for_team =
            |percent: u16, each: u16| (u32::from(percent) * u32::from(100 + each * teammates) / 100) as u16;
        self.enemy_scaling = EnemyScaling {
            health: scale_for_team(base.health, STRENGTH_PER_TEAMMATE.health),
            attack: scale_for_team(base.attack, STRENGTH_PER_TEAMMATE.attack),
        };
    }

    /// Returns whether a truce is in force, during which no hero can damage another.
    pub fn is_truce(&self, now: u32) -> bool {
        now < self.truce_end_tick
    }

    /// Returns the stage of the collapse. It is 0 before the first, and in a dungeon that has none.
    pub fn stage(&self, now: u32) -> u8 {
        self.collapse.map_or(0, |schedule| schedule.stage_at(now))
    }

    pub fn level_tuning(&self, depth: u8) -> LevelTuning {
        let deep = self.deep_level.filter(|_| depth + 1 == self.ruleset.levels);
        let vow_pay: u32 = self.modifiers.iter().filter_map(|modifier| modifier.pay).map(u32::from).sum();
        let riches =
            [self.modifier_product(|it| it.riches), deep.map_or(100, |deep| deep.riches.into()), 100 + vow_pay];
        let luck = deep.map(|deep| deep.luck).into_iter().chain([self.modifier_sum(|modifier| modifier.luck)]);
        LevelTuning {
            enemy_scaling: deep.map_or(self.enemy_scaling, |deep| self.enemy_scaling.times(deep.strength)),
            riches: riches.into_iter().fold(100, |total, percent| total.saturating_mul(percent) / 100),
            luck: luck.fold(self.portal.chest_tier_bonus, u8::saturating_add),
        }
    }

    /// Returns the chance that an enemy pack has an elite, in percent.
    pub fn elite_chance(&self) -> i32 {
        i32::from(self.portal.elite_chance) + i32::from(self.modifier_sum(|it| it.elite_chance))
    }

    /// Returns the sum of one figure over the modifiers.
    pub fn modifier_sum(&self, figure: impl Fn(&ModifierDef) -> u8) -> u8 {
        self.modifiers.iter().map(|modifier| figure(modifier)).fold(0, u8::saturating_add)
    }

    /// Returns the product of one percentage over the modifiers, as a percentage.
    pub fn modifier_product(&self, percent: impl Fn(&ModifierDef) -> u16) -> u32 {
        self.modifiers.iter().fold(100, |total: u32, modifier| total.saturating_mul(percent(modifier).into()) / 100)
    }

    /// Returns a price in Crux, scaled as the portal scales what drops.
    pub fn scale_price(&self, crux: u16) -> u32 {
        u32::from(crux) * u32::from(self.portal.loot_scale.crux) / 100
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::modes::dungeon::Dungeon;
    use crate::progression::character::LevelProgress;
    use crate::sim::headless::run_setup;

    #[test]
    fn damage_ramps_up_evenly_over_five_levels_on_the_first_portal_with_no_rivals() {
        let content = Arc::new(Content::embedded().unwrap());
        let percent_of_full = |portal, ruleset, level| {
            let mut setup = run_setup(1.into(), portal, ruleset, &[2], false, &content);
            setup.roster[1].experience = LevelProgress::experience_at(level);
            let attack = |setup: &Setup| Dungeon::new(setup, content.clone()).unwrap().world.rules.enemy_scaling.attack;
            let full = attack(&setup);
            100 * attack(&setup.with_newcomer_easing(&content)) / full
        };
        let ramp = [1, 2, 3, 4, 5, 6].map(|level| percent_of_full("unstable", "pve", level));
        assert!(ramp[0] < 60 && ramp[5] == 100, "{ramp:?}");
        assert!(ramp.windows(2).all(|pair| pair[0] < pair[1] && 2 * pair[1] < 3 * pair[0]), "{ramp:?}");
        assert_eq!(percent_of_full("unstable", "pvpve", 1), 100);
        assert_eq!(percent_of_full("stable", "pve", 1), 100);
    }
}
