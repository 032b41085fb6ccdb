//! The status effects that animals' moves put on enemies and on teams.

use protocol::{EnemyStatus, TeamStatus};

use crate::content::BattleTicks;
use crate::core::digest::StateHasher;

/// This cap keeps all combat arithmetic within 32 bits, whatever the content says.
const MAX_AMOUNT: u64 = 10_000_000;

/// Returns a percentage of an amount of damage or healing, rounded down.
pub(super) fn percent_of(amount: u32, percent: impl Into<u32>) -> u32 {
    (u64::from(amount) * u64::from(percent.into()) / 100).min(MAX_AMOUNT) as u32
}

/// A status effect with a strength and an end. A new one replaces the old, so they do not stack.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Timed {
    strength: u32,
    until: u32,
}

impl Timed {
    pub fn new(strength: impl Into<u32>, now: u32, lasts: BattleTicks) -> Self {
        Self { strength: strength.into(), until: now + lasts.0 }
    }

    pub fn is_active(self, now: u32) -> bool {
        now < self.until
    }

    /// Returns the effect's strength, or 0 once it has ended.
    pub fn strength(self, now: u32) -> u32 {
        if self.is_active(now) { self.strength } else { 0 }
    }

    fn digest(self, hasher: &mut StateHasher) {
        hasher.number(self.strength).number(self.until);
    }
}

/// Poison or fire on an enemy.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DamageOverTime {
    /// Its strength is the damage per second.
    pub damage: Timed,
    /// The seat of the player who caused it.
    pub source: u8,
}

impl DamageOverTime {
    /// Returns the damage that falls on this tick. It falls once per second, and last on the effect's last tick.
    pub fn due(self, now: u32) -> Option<u32> {
        let Timed { strength, until } = self.damage;
        (until.checked_sub(now + 1)?.is_multiple_of(BattleTicks::PER_SECOND)).then_some(strength)
    }
}

#[derive(Debug, Default)]
pub(super) struct Debuffs {
    pub poison: DamageOverTime,
    pub burn: DamageOverTime,
    /// Its strength is the extra damage taken, in percent.
    pub exposed: Timed,
    /// Its strength is the cut in damage dealt, in percent.
    pub weakened: Timed,
    pub stunned_until: u32,
    pub suppressed_until: u32,
}

impl Debuffs {
    pub fn flags(&self, now: u32) -> EnemyStatus {
        let mut flags = EnemyStatus::empty();
        flags.set(EnemyStatus::POISONED, self.poison.damage.is_active(now));
        flags.set(EnemyStatus::BURNING, self.burn.damage.is_active(now));
        flags.set(EnemyStatus::EXPOSED, self.exposed.is_active(now));
        flags.set(EnemyStatus::WEAKENED, self.weakened.is_active(now));
        flags.set(EnemyStatus::STUNNED, now < self.stunned_until);
        flags.set(EnemyStatus::SUPPRESSED, now < self.suppressed_until);
        flags
    }

    pub fn digest(&self, hasher: &mut StateHasher) {
        let Self { poison, burn, exposed, weakened, stunned_until, suppressed_until } = *self;
        for timed in [poison.damage, burn.damage, exposed, weakened] {
            timed.digest(hasher);
        }
        hasher.number(poison.source).number(burn.source).number(stunned_until).number(suppressed_until);
    }
}

#[derive(Debug, Default)]
pub(super) struct Buffs {
    pub is_evading: bool,
    /// Its strength is the damage to an attacker.
    pub thorns: Timed,
    /// Its strength is the extra damage dealt, in percent.
    pub rally: Timed,
    /// Its strength is the cut in the damage that `covering_animal` takes, in percent.
    pub cover: Timed,
    pub covering_animal: u8,
}

impl Buffs {
    pub fn flags(&self, now: u32) -> TeamStatus {
        let mut flags = TeamStatus::empty();
        flags.set(TeamStatus::EVADING, self.is_evading);
        flags.set(TeamStatus::THORNS, self.thorns.is_active(now));
        flags.set(TeamStatus::RALLIED, self.rally.is_active(now));
        flags.set(TeamStatus::COVERED, self.cover.is_active(now));
        flags
    }

    pub fn digest(&self, hasher: &mut StateHasher) {
        let Self { is_evading, thorns, rally, cover, covering_animal } = *self;
        for timed in [thorns, rally, cover] {
            timed.digest(hasher);
        }
        hasher.number(is_evading).number(covering_animal);
    }
}
