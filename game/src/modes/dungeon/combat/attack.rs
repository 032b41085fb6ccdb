//! `HeroAttack`: the damage and side effects of one hit by a hero. `KillReward`: what a kill pays.

use crate::content::{StatusKind, Strike};
use crate::modes::dungeon::world::digest_fields;

/// A hero's attack, before the hero's stats are applied.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HeroAttack {
    /// The damage, as a percentage of ATK.
    pub atk_percent: i32,
    pub knockback: i32,
    pub stun_ticks: u32,
    pub inflicts: Option<StatusKind>,
    /// Whether the attack is special, such as an ability, a skill or a potion's blast. An enemy's shield does not block
    /// it, and the Might stat raises its damage.
    pub is_special: bool,
}

digest_fields!(HeroAttack { atk_percent, knockback, stun_ticks, inflicts, is_special });

impl HeroAttack {
    pub fn from_strike(strike: &Strike, is_special: bool) -> Self {
        let Strike { power, knockback, stun: stun_ticks, inflicts, .. } = *strike;
        Self { atk_percent: power.into(), knockback: knockback.0, stun_ticks: stun_ticks.0, inflicts, is_special }
    }
}

/// The reward for a kill. The killer and each nearby teammate get it in full.
#[derive(Clone, Copy, Default)]
pub(crate) struct KillReward {
    pub experience: u32,
    pub cores: u8,
}

impl KillReward {
    pub const RIVAL: Self = Self { experience: 40, cores: 0 };
}
