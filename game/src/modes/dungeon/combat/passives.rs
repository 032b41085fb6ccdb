//! The state of a hero's passive stats: blocking, rebirth, lifesteal, and the timers of conditional damage bonuses.

use crate::content::{Stat, Stats};
use crate::core::digest::StateHasher;
use crate::modes::dungeon::world::{Digest, SimContext, TICKS_PER_MINUTE, digest_fields};

const MAX_BLOCK_PERCENT: i32 = 50;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Rebirth {
    #[default]
    Unused,
    /// The Rebirth stat has saved the hero from a killing blow, but the visual effect and i-frames have not started
    /// yet.
    Triggered,
    Spent,
}

#[derive(Debug, Default)]
pub(crate) struct PassiveState {
    /// The last client tick on which the hero moved.
    pub last_moved_at: u32,
    /// The last client tick on which the hero was dodging.
    pub last_dodged_at: Option<u32>,
    pub is_potion_blast_due: bool,
    /// Whether the hero is in a dash that has not yet evaded a hazard.
    pub can_evade: bool,
    pub rebirth: Rebirth,
    /// Lifesteal that has not been applied yet, in hundredths of a health point.
    pub lifesteal_remainder: i32,
    aegis_ready_at: u32,
}

digest_fields!(PassiveState {
    last_moved_at,
    last_dodged_at,
    is_potion_blast_due,
    can_evade,
    rebirth,
    lifesteal_remainder,
    aegis_ready_at,
});

impl Digest for Rebirth {
    fn add_to(&self, hasher: &mut StateHasher) {
        hasher.number(*self as u8);
    }
}

impl PassiveState {
    /// Rolls whether the hero blocks an incoming hit. If the Block stat's chance fails, the Aegis stat blocks it when
    /// ready, and goes on cooldown.
    pub fn try_block(&mut self, stats: &Stats, client_tick: u32, sim: &mut SimContext) -> bool {
        if sim.combat_rng.percent(stats[Stat::Block].min(MAX_BLOCK_PERCENT)) {
            return true;
        }
        let is_ready = stats[Stat::Aegis] > 0 && client_tick >= self.aegis_ready_at;
        if is_ready {
            self.aegis_ready_at = client_tick + TICKS_PER_MINUTE / stats[Stat::Aegis].cast_unsigned();
        }
        is_ready
    }
}
