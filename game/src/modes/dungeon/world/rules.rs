//! `Rules`: the settings of one dungeon, from its ruleset, its portal and its objective.

use std::sync::Arc;

use crate::content::{Content, EnemyScaling, PortalTier, Ruleset, TICK_RATE};
use crate::mode::SetupError;
use crate::modes::dungeon::{MAX_HEROES, Setup};

pub(crate) const TICKS_PER_MINUTE: u32 = 60 * TICK_RATE;
/// The enemy strength added for each teammate, in percent. It is mostly health, because a team deals more damage than
/// one hero, but each of its heroes is no tougher.
const STRENGTH_PER_TEAMMATE: EnemyScaling = EnemyScaling { health: 45, attack: 5 };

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
            content,
        })
    }

    /// Weakens the portal's enemies if the setup has `eases_enemies`, then sets `enemy_scaling` for the size of the largest
    /// team.
    pub fn scale_enemies(&mut self, setup: &Setup) {
        let base = &mut self.portal.strength;
        if setup.options.eases_enemies
            && let Some(eased) = self.portal.newcomer_scaling
        {
            let ease = |base: u16, eased: u16| (u32::from(base) * u32::from(eased)).div_ceil(100) as u16;
            base.health = ease(base.health, eased.health);
            base.attack = ease(base.attack, eased.attack);
        }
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
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::modes::dungeon::Dungeon;
    use crate::progression::character::LevelProgress;
    use crate::sim::headless::run_setup;

    #[test]
    fn a_run_is_gentle_only_on_the_first_portal_for_newcomers_with_no_rivals() {
        let content = Arc::new(Content::embedded().unwrap());
        let is_gentle = |portal, ruleset, level| {
            let mut setup = run_setup(1.into(), portal, ruleset, &[2], false, &content);
            setup.roster[1].experience = LevelProgress::experience_at(level);
            let attack = |setup: &Setup| Dungeon::new(setup, content.clone()).unwrap().world.rules.enemy_scaling.attack;
            attack(&setup) > attack(&setup.with_newcomer_easing(&content))
        };
        assert!(is_gentle("unstable", "pve", 1));
        assert!(!is_gentle("unstable", "pve", 2));
        assert!(!is_gentle("unstable", "pvpve", 1));
        assert!(!is_gentle("stable", "pve", 1));
    }
}
