//! `Vitals`: a hero's health, and what is harming or protecting it.

use std::ops::Range;

use crate::mode::Seat;
use crate::modes::dungeon::combat::status::StatusEffects;
use crate::modes::dungeon::world::digest_fields;

#[derive(Debug, Default)]
pub(crate) struct Vitals {
    pub health: i32,
    pub statuses: StatusEffects,
    /// The source of the hero's damage over time.
    pub dot_source: DamageSource,
    /// Hazards miss the hero until its client tick reaches this tick.
    pub invulnerable_until: u32,
    pub potion_cooldown: Cooldown,
    /// Whether the hero has been downed at any time in this run.
    pub was_downed: bool,
    /// The name of whatever took the last of the hero's health.
    pub killer: Option<String>,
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

digest_fields!(Vitals { health, statuses, dot_source, invulnerable_until, potion_cooldown, was_downed } except { killer });
digest_fields!(DamageSource { rival } except { name });
digest_fields!(Cooldown { ready_at, hud_span });

impl Cooldown {
    pub fn start(&mut self, ticks: u32, now: u32, client_tick: u32) {
        self.ready_at = client_tick + ticks;
        self.hud_span = now..now + ticks;
    }
}
