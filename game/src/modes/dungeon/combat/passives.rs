//! Passive stats that depend on the situation (conditional damage bonuses, blocking, rebirth), and their state.

use super::damage::Attack;
use crate::content::TICK_RATE;
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::setup::SimContext;
use crate::progression::stats::{Stat, Stats};

const MAX_BLOCK_PERCENT: i32 = 50;

/// The facts about a target that conditional damage bonuses depend on.
#[derive(Clone, Copy)]
pub(crate) struct TargetInfo {
    /// The target's health: (current, maximum).
    pub health: (i32, i32),
    /// Whether the target is an elite, a boss or a rival.
    pub is_major: bool,
    pub has_status: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Rebirth {
    #[default]
    Unused,
    /// The rebirth has happened, but its effect and i-frames have not started yet.
    Triggered,
    Spent,
}

#[derive(Debug, Default, Hash)]
pub(crate) struct PassiveState {
    /// The last client tick on which the hero moved.
    pub last_moved_at: u32,
    /// The last client tick on which the hero was dodging.
    pub last_dodged_at: Option<u32>,
    pub is_potion_blast_due: bool,
    pub rebirth: Rebirth,
    /// Lifesteal that has not been applied yet, in hundredths of a health point.
    pub lifesteal_remainder: i32,
    aegis_ready_at: u32,
}

impl PassiveState {
    /// Returns the sum of the conditional damage bonuses that apply to this attack.
    pub fn damage_bonus_percent(&self, hero: &Hero, attack: Attack, target: TargetInfo) -> i32 {
        let ((health, max_health), stats, now) = (target.health, &hero.stats, hero.client_tick);
        let conditions = [
            (Stat::Execute, 3 * health <= max_health),
            (Stat::Opener, health == max_health),
            (Stat::Slayer, target.is_major),
            (Stat::Torment, target.has_status),
            (Stat::Fury, 2 * hero.health <= stats[Stat::Hp]),
            (Stat::Riposte, self.last_dodged_at.is_some_and(|tick| now <= tick + TICK_RATE)),
            (Stat::Poise, now >= self.last_moved_at + TICK_RATE),
            (Stat::Might, attack.is_special),
        ];
        let avarice = stats[Stat::Avarice].min((hero.inventory.crux / 10).cast_signed());
        conditions.into_iter().filter(|&(_, holds)| holds).map(|(stat, _)| stats[stat]).sum::<i32>() + avarice
    }

    /// Returns whether the hero blocks an incoming hit, by its Block chance or by Aegis, which then goes on cooldown.
    pub fn blocks(&mut self, stats: &Stats, client_tick: u32, sim: &mut SimContext) -> bool {
        if sim.combat_rng.percent(stats[Stat::Block].min(MAX_BLOCK_PERCENT)) {
            return true;
        }
        let is_ready = stats[Stat::Aegis] > 0 && client_tick >= self.aegis_ready_at;
        if is_ready {
            self.aegis_ready_at = client_tick + 60 * TICK_RATE / stats[Stat::Aegis].cast_unsigned();
        }
        is_ready
    }
}
