//! `Vitals`: a hero's health, and what is harming or protecting it.

use std::ops::Range;

use crate::content::Stats;
use crate::mode::Seat;
use crate::modes::dungeon::combat::status::StatusEffects;
use crate::modes::dungeon::world::digest_fields;

#[derive(Debug, Default)]
pub(crate) struct Vitals {
    pub health: i32,
    pub statuses: StatusEffects,
    pub barrier: Barrier,
    pub buffs: Vec<Buff>,
    /// The tick until which enemies cannot see the hero, if it has ever been hidden.
    pub hidden_until: Option<u32>,
    /// The source of the hero's damage over time.
    pub dot_source: DamageSource,
    /// Hazards miss the hero until its client tick reaches this tick.
    pub invulnerable_until: u32,
    /// Pools miss the hero until its client tick reaches this tick.
    pub pool_immune_until: u32,
    pub potion_cooldown: Cooldown,
    /// Whether the hero has been downed at any time in this run.
    pub was_downed: bool,
    /// Whether the hero has been killed outright, so that it cannot be revived.
    pub is_crushed: bool,
    /// The name of whatever took the last of the hero's health.
    pub killer: Option<String>,
}

/// A shield that absorbs `amount` of damage until the tick `until`.
#[derive(Debug, Default)]
pub(crate) struct Barrier {
    pub amount: i32,
    pub until: u32,
}

/// Stats that a hero has until the tick `until`.
#[derive(Debug)]
pub(crate) struct Buff {
    pub stats: Stats,
    until: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct DamageSource {
    /// The name shown as the cause of death if the damage kills the hero.
    pub name: String,
    /// The rival who is credited with the kill.
    pub rival: Option<Seat>,
}

/// A cooldown that is timed in the hero's client ticks.
#[derive(Debug, Default)]
pub(crate) struct Cooldown {
    /// The client tick on which the cooldown ends.
    pub ready_at: u32,
    /// The cooldown's start and end in server ticks, for the HUD.
    pub hud_span: Range<u32>,
}

digest_fields!(Vitals {
    health, statuses, barrier, buffs, hidden_until, dot_source, invulnerable_until, pool_immune_until, potion_cooldown,
    was_downed, is_crushed,
} except { killer });
digest_fields!(Barrier { amount, until });
digest_fields!(Buff { stats, until });
digest_fields!(DamageSource { rival } except { name });
digest_fields!(Cooldown { ready_at, hud_span });

impl Vitals {
    /// Replaces the barrier, unless it is stronger than the new one.
    pub fn raise_barrier(&mut self, amount: i32, until: u32) {
        if amount >= self.barrier.amount {
            self.barrier = Barrier { amount, until };
        }
    }

    /// Adds a buff and returns true, or only extends it if the hero has one with the same stats.
    pub fn add_buff(&mut self, stats: Stats, until: u32) -> bool {
        if let Some(buff) = self.buffs.iter_mut().find(|buff| buff.stats == stats) {
            buff.until = until;
            return false;
        }
        self.buffs.push(Buff { stats, until });
        true
    }

    /// Ends the barrier and the buffs whose time is up. Returns the stats of those buffs, if there are any.
    pub fn expire(&mut self, now: u32) -> Option<Stats> {
        if now >= self.barrier.until {
            self.barrier.amount = 0;
        }
        self.buffs.extract_if(.., |buff| now >= buff.until).map(|buff| buff.stats).reduce(|sum, stats| sum + stats)
    }
}

impl Cooldown {
    pub fn start(&mut self, ticks: u32, now: u32, client_tick: u32) {
        self.ready_at = client_tick + ticks;
        self.hud_span = now..now + ticks;
    }
}
