//! Status effects on heroes and enemies: burn, poison, slow and stun.

use protocol::StatusFlags;

use crate::content::{StatusKind, TICK_RATE};
use crate::modes::dungeon::world::digest_fields;

const MAX_POISON_STACKS: i32 = 3;
/// Damage over time is dealt only on multiples of this tick count.
pub(crate) const DOT_INTERVAL_TICKS: u32 = TICK_RATE / 2;

/// Returns how long a status effect lasts on an enemy. Its duration on a hero is a percentage of this.
pub(crate) fn duration_ticks(kind: StatusKind) -> u32 {
    match kind {
        StatusKind::Burn | StatusKind::Slow => 3 * TICK_RATE,
        StatusKind::Poison => 6 * TICK_RATE,
        StatusKind::Stun => TICK_RATE,
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StatusEffects {
    /// The tick on which each effect ends, indexed by `StatusKind`.
    until: [u32; 4],
    /// The damage that burn deals twice per second.
    burn_damage: i32,
    /// The damage that poison deals once per second, for all stacks together.
    poison_damage: i32,
}

digest_fields!(StatusEffects { until, burn_damage, poison_damage });

impl StatusEffects {
    /// Applies an effect for `ticks`. Burn deals a fifth of `attack` at a time, and each stack of poison an eighth. A
    /// weaker dose never lowers a stronger one.
    pub fn apply(&mut self, status: StatusKind, attack: i32, ticks: u32, now: u32) {
        let stack_damage = (attack / 8).max(1);
        match status {
            StatusKind::Burn if self.has(status, now) => self.burn_damage = self.burn_damage.max(attack / 5),
            StatusKind::Burn => self.burn_damage = (attack / 5).max(1),
            StatusKind::Poison if self.has(status, now) => {
                let stacked = (self.poison_damage + stack_damage).min(MAX_POISON_STACKS * stack_damage);
                self.poison_damage = self.poison_damage.max(stacked);
            }
            StatusKind::Poison => self.poison_damage = stack_damage,
            StatusKind::Slow | StatusKind::Stun => {}
        }
        self.until[status as usize] = self.until[status as usize].max(now + ticks);
    }

    pub fn cure(&mut self, status: StatusKind) {
        self.until[status as usize] = 0;
    }

    pub fn has(&self, status: StatusKind, now: u32) -> bool {
        now < self.until[status as usize]
    }

    pub fn has_any(&self, now: u32) -> bool {
        self.until.iter().any(|&until| now < until)
    }

    /// Returns the damage over time on this tick: burn twice per second, poison once per second. It ignores armour.
    pub fn dot_damage(&self, now: u32) -> i32 {
        let damage_if_due =
            |status, interval, amount| if self.has(status, now) && now.is_multiple_of(interval) { amount } else { 0 };
        damage_if_due(StatusKind::Burn, DOT_INTERVAL_TICKS, self.burn_damage)
            + damage_if_due(StatusKind::Poison, 2 * DOT_INTERVAL_TICKS, self.poison_damage)
    }

    pub fn flags(&self, now: u32) -> StatusFlags {
        let kinds = [StatusKind::Burn, StatusKind::Poison, StatusKind::Slow, StatusKind::Stun];
        kinds.into_iter().filter(|&kind| self.has(kind, now)).map(flag_of).collect()
    }
}

pub(crate) fn flag_of(kind: StatusKind) -> StatusFlags {
    match kind {
        StatusKind::Burn => StatusFlags::BURNING,
        StatusKind::Poison => StatusFlags::POISONED,
        StatusKind::Slow => StatusFlags::SLOWED,
        StatusKind::Stun => StatusFlags::STUNNED,
    }
}
