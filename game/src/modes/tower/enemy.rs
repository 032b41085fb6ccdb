//! A Tower enemy's stats, the state of its trait, and its attack cycle: rest, wind up against a target, then hit.

use protocol::{EnemyStatus, IncomingAttack, IncomingAttackKind, TickSpan};

use super::floor::Floor;
use super::player::Player;
use super::status::{Debuffs, percent_of};
use crate::content::{BattleTicks, Content, TowerEnemyDef, TraitRule};
use crate::core::digest::StateHasher;
use crate::core::rng::Rng;

/// The delay from the end of a windup to its damage. It lets a guard that was in time on the player's screen reach the
/// server.
const HIT_DELAY_TICKS: u32 = 2;
/// The start of a windup in which attacking draws no riposte, which gives a player time to react.
const RIPOSTE_GRACE_TICKS: u32 = 5;
/// This cap keeps all combat arithmetic within 32 bits, whatever the content says.
const MAX_HEALTH: u64 = 10_000_000;

#[derive(Debug)]
pub(super) struct Enemy {
    pub health: u32,
    pub max_health: u32,
    pub base_damage: u32,
    /// The attack in progress, if any.
    pub attack: Option<IncomingAttack>,
    pub trait_rule: Option<TraitRule>,
    pub debuffs: Debuffs,
    windup_ticks: u32,
    rest_ticks: u32,
    next_windup_tick: u32,
    /// The tick from which a `Mender`, `Fuse` or `Momentum` trait builds up.
    trait_start: u32,
    armour_open_until: u32,
    /// Whether the last windup was a feint, so that the next is real.
    has_feinted: bool,
}

impl Enemy {
    /// Creates one of `enemy_count` enemies, scaled for the floor and squad. Its health and its rest between attacks
    /// are scaled so that each squad member faces the floor's strength, however many enemies share it.
    pub fn new(def: &TowerEnemyDef, floor: Floor, players: u32, enemy_count: u32, content: &Content) -> Self {
        let growth = &content.tower.growth;
        let strength = floor.strength() * players;
        let health = (floor.scale_stat(def.hp, growth.health) * u64::from(strength) / u64::from(enemy_count))
            .clamp(1, MAX_HEALTH) as u32;
        let squad_percent = 100 + u64::from(growth.attack_per_player) * u64::from(players - 1);
        let base_damage = (floor.scale_stat(def.atk, growth.attack) * squad_percent / 100).min(MAX_HEALTH / 100) as u32;
        Self {
            health,
            max_health: health,
            base_damage,
            attack: None,
            trait_rule: def.enemy_trait.as_ref().map(|enemy_trait| enemy_trait.rule),
            debuffs: Debuffs::default(),
            windup_ticks: def.windup.0,
            rest_ticks: def.rest.0 * enemy_count / strength,
            next_windup_tick: 0,
            trait_start: 0,
            armour_open_until: 0,
            has_feinted: false,
        }
    }

    /// Cancels any attack in progress and all debuffs, for an intermission that ends on `resume_tick`. The next windup
    /// starts `delay_ticks` after that.
    pub fn reset(&mut self, resume_tick: u32, delay_ticks: u32) {
        self.attack = None;
        self.debuffs = Debuffs::default();
        self.next_windup_tick = resume_tick + delay_ticks;
        self.trait_start = resume_tick;
    }

    /// Cancels any attack in progress, and starts no other before `until`.
    pub fn stun(&mut self, until: u32) {
        self.attack = None;
        self.debuffs.stunned_until = until;
        self.next_windup_tick = self.next_windup_tick.max(until);
    }

    /// Switches the trait off until this tick, when its timer starts afresh.
    pub fn suppress_trait(&mut self, until: u32) {
        if self.trait_rule.is_none() {
            return;
        }
        self.debuffs.suppressed_until = until;
        self.trait_start = until;
        if let Some(attack) = self.attack.as_mut().filter(|attack| attack.kind != IncomingAttackKind::Feint) {
            attack.kind = IncomingAttackKind::Normal;
        }
    }

    pub fn open_armour(&mut self, until: u32) {
        self.armour_open_until = until;
    }

    pub fn record_attacked(&mut self, now: u32) {
        if let Some(TraitRule::Momentum { .. }) = self.active_trait(now) {
            self.trait_start = now;
        }
    }

    pub fn active_trait(&self, now: u32) -> Option<TraitRule> {
        self.trait_rule.filter(|_| now >= self.debuffs.suppressed_until)
    }

    /// Returns the trait of a living enemy if its timer has run out, and restarts the timer.
    pub fn take_due_trait(&mut self, now: u32) -> Option<TraitRule> {
        let rule @ (TraitRule::Mender { every, .. } | TraitRule::Fuse { every, .. }) = self.active_trait(now)? else {
            return None;
        };
        if self.health == 0 || now < self.trait_start + every.0 {
            return None;
        }
        self.trait_start = now;
        Some(rule)
    }

    /// For a trait that builds up, returns how far it has, in percent.
    pub fn trait_percent(&self, now: u32) -> Option<u8> {
        let (progress, whole) = match self.active_trait(now)? {
            TraitRule::Mender { every, .. } | TraitRule::Fuse { every, .. } => {
                (now.saturating_sub(self.trait_start), every.0)
            }
            TraitRule::Momentum { most, .. } => (self.momentum_percent(now), most.max(1).into()),
            _ => return None,
        };
        Some((progress * 100 / whole).min(100) as u8)
    }

    /// Returns the percentage of damage that gets through, if the trait is reducing it.
    pub fn resisted_percent(&self, now: u32) -> Option<u8> {
        match self.active_trait(now)? {
            TraitRule::Armour { takes, .. } if now >= self.armour_open_until => Some(takes),
            TraitRule::Distant { takes } if self.attack.is_none() => Some(takes),
            _ => None,
        }
    }

    /// Returns the percentage of its damage that the enemy would deal to an attacker now, if any.
    pub fn riposte_percent(&self, now: u32) -> Option<u16> {
        let TraitRule::Riposte { percent } = self.active_trait(now)? else { return None };
        let windup = self.attack?.windup;
        (windup.start + RIPOSTE_GRACE_TICKS..windup.end).contains(&now).then_some(percent)
    }

    /// Returns the damage of an attack that lands now, before the victim's defences.
    pub fn damage(&self, now: u32) -> u32 {
        let damage = percent_of(self.base_damage, 100 + self.momentum_percent(now));
        percent_of(damage, 100 - self.debuffs.weakened.strength(now))
    }

    pub fn status(&self, now: u32) -> EnemyStatus {
        let mut status = self.debuffs.flags(now);
        status.set(EnemyStatus::RESISTING, self.resisted_percent(now).is_some());
        status
    }

    /// Runs one tick, and returns the attack that lands in that tick, if any. If a boss mechanic has `marked` a seat,
    /// every attack targets all of that player's animals.
    pub fn update(
        &mut self,
        now: u32,
        players: &[Player],
        marked: Option<u8>,
        rng: &mut Rng,
    ) -> Option<IncomingAttack> {
        if self.health == 0 {
            self.attack = None;
        } else if self.attack.is_none() && now >= self.next_windup_tick {
            let alive: Vec<_> = players.iter().filter(|player| player.is_alive()).collect();
            let target = rng.pick(&alive)?;
            let kind = match self.active_trait(now) {
                Some(TraitRule::Feint) if !self.has_feinted => IncomingAttackKind::Feint,
                Some(TraitRule::Stalker { .. }) => IncomingAttackKind::Stalking,
                Some(TraitRule::GuardBreaker { .. }) => IncomingAttackKind::GuardBreaking,
                _ => IncomingAttackKind::Normal,
            };
            let random_animal = rng.pick(&target.living().collect::<Vec<_>>()).copied();
            let animal = match kind {
                IncomingAttackKind::Stalking => Some(target.state.lead),
                _ => target.covering_animal(now).or(random_animal),
            };
            self.attack = Some(IncomingAttack {
                windup: TickSpan { start: now, end: now + self.windup_ticks },
                player: marked.unwrap_or(target.seat),
                animal: if marked.is_some() { None } else { animal },
                kind,
            });
        }
        let attack = self.attack.take_if(|attack| now >= attack.windup.end + HIT_DELAY_TICKS)?;
        self.has_feinted = attack.kind == IncomingAttackKind::Feint;
        if self.has_feinted {
            return Some(attack);
        }
        // A marked player takes the attacks meant for the whole squad, so the boss waits longer between them, to match
        // the rate that a solo player faces.
        let rest_ticks = self.rest_ticks * if marked.is_some() { players.len() as u32 } else { 1 };
        self.next_windup_tick = now + rest_ticks + rng.below(rest_ticks / 3 + 1);
        Some(attack)
    }

    pub fn digest(&self, hasher: &mut StateHasher) {
        hasher.number(self.health).number(self.next_windup_tick).number(self.attack.is_some());
        hasher.number(self.trait_start).number(self.armour_open_until).number(self.has_feinted);
        self.debuffs.digest(hasher);
        if let Some(attack) = self.attack {
            hasher.number(attack.windup.start).number(attack.player).numbers(attack.animal).number(attack.kind as u8);
        }
    }

    /// Returns the extra damage that a `Momentum` trait has built up, in percent.
    fn momentum_percent(&self, now: u32) -> u32 {
        let Some(TraitRule::Momentum { per_second, most }) = self.active_trait(now) else { return 0 };
        (now.saturating_sub(self.trait_start) * u32::from(per_second) / BattleTicks::PER_SECOND).min(most.into())
    }
}
