//! `HeroAttack`: the damage and side effects of one hit by a hero. `KillReward`: what a kill pays.

use crate::content::{StatusKind, Strike};
use crate::core::digest::StateHasher;
use crate::modes::dungeon::world::{Digest, digest_fields};

/// A hero's attack, before the hero's stats are applied.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HeroAttack {
    /// The damage, as a percentage of ATK.
    pub atk_percent: i32,
    /// The distance that the target is thrown, in world units. A negative distance pulls it.
    pub knockback: i32,
    pub stun_ticks: u32,
    pub inflicts: Option<StatusKind>,
    pub source: AttackSource,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum AttackSource {
    /// The weapon, or a stat that adds to its attack. An enemy's shield blocks only this.
    #[default]
    Weapon,
    /// An ability, a skill, a consumable or a potion's blast. The Might stat raises its damage.
    Special,
    /// A boon's spell. Its hits trigger no further boons, and roll none of the hero's chances to inflict a status.
    Boon,
}

digest_fields!(HeroAttack { atk_percent, knockback, stun_ticks, inflicts, source });

impl Digest for AttackSource {
    fn add_to(&self, hasher: &mut StateHasher) {
        hasher.number(*self as u8);
    }
}

impl HeroAttack {
    pub fn from_strike(strike: &Strike, source: AttackSource) -> Self {
        let Strike { power, knockback, stun: stun_ticks, inflicts, .. } = *strike;
        Self { atk_percent: power.into(), knockback: knockback.0, stun_ticks: stun_ticks.0, inflicts, source }
    }
}

/// The reward for a kill. The killer and each nearby teammate get it in full.
#[derive(Clone, Copy, Default)]
pub(crate) struct KillReward {
    pub experience: u32,
    pub cores: u8,
    /// Whether the reward includes a choice of boon.
    pub has_boon: bool,
}

impl KillReward {
    pub const RIVAL: Self = Self { experience: 40, cores: 0, has_boon: false };
}
