//! Damage to a hero from hazards and status effects, tested at the tick that its player's screen showed.

use protocol::PIXEL;

use super::attack::KillReward;
use super::context::{CombatContext, DamageEvent};
use super::damage_roll::roll_variance;
use super::passives::Rebirth;
use crate::content::{Stat, TICK_RATE, Trigger};
use crate::modes::dungeon::level::hazards::{Hazard, HazardKind};
use crate::modes::dungeon::level::visual_effects::Fx;
use crate::progression::armour::apply_armour;

/// A hero's radius for hazards, in world units. It is smaller than the sprite, so that an attack that only grazes the
/// sprite misses.
const HERO_HITBOX_RADIUS: i32 = 3 * PIXEL;
/// A dash that passes within this distance of a hazard counts as evading it, in world units.
const EVADE_MARGIN: i32 = 12 * PIXEL;
/// How long hazards miss a hero after one has hit it, so that a pack of enemies cannot land all its attacks at once.
const IFRAME_TICKS: u32 = 10;
/// The time between two hits by pools. They give no i-frames, which would make a pool a shelter from stronger attacks.
const POOL_INTERVAL_TICKS: u32 = TICK_RATE * 2 / 3;
const MAX_WARD_PERCENT: i32 = 75;
const REGEN_INTERVAL_TICKS: u32 = 10 * TICK_RATE;
/// How long a hero is invulnerable after the Rebirth stat saves it from a killing blow.
const REBIRTH_IFRAME_TICKS: u32 = 2 * TICK_RATE;

/// Applies the first hazard that hits the hero on its current client tick.
pub(super) fn resolve_hazards(ctx: &mut CombatContext) {
    let Some(Hazard { kind, origin, damage: raw_damage, inflicts, killer, owner, projectile, .. }) =
        take_first_hit(ctx)
    else {
        return;
    };
    let raw_damage = roll_variance(raw_damage, &mut ctx.sim.combat_rng);
    let CombatContext { hero, level, sim, .. } = ctx;
    if matches!(kind, HazardKind::Pool(_)) {
        hero.vitals.pool_immune_until = hero.client_tick + POOL_INTERVAL_TICKS;
    } else {
        hero.vitals.invulnerable_until = hero.client_tick + IFRAME_TICKS;
    }
    if hero.passives.try_block(&hero.stats, hero.client_tick, sim) {
        return level.visuals.spawn_effect(Fx::new("fx.block", "block"), hero.body.position, sim);
    }
    let ward = if projectile.is_some() { hero.stats[Stat::Ward].min(MAX_WARD_PERCENT) } else { 0 };
    let amount = apply_armour(raw_damage * (100 - ward) / 100, hero.stats[Stat::Def]);
    hero.take_damage(amount, &killer, ctx.effects);
    hero.build.boons.notify(Trigger::Hurt);
    if let Some(status) = inflicts {
        hero.apply_status(status, amount, &killer, None);
    }
    ctx.hits.push(DamageEvent::on_hero(hero, amount));
    let attacker = level.enemies.iter().position(|enemy| Some(enemy.thing.id) == owner);
    if let HazardKind::Hook { gap } = kind {
        hero.body.pull_towards(origin, gap);
        if let Some(index) = attacker {
            level.enemies[index].cut_recovery_short(sim.now + u32::from(hero.body.pull_ticks));
        }
    }
    let thorns = hero.stats[Stat::Thorns];
    if let Some(index) = attacker.filter(|_| thorns > 0) {
        ctx.damage_enemy(index, thorns, false);
    }
}

/// Applies one client tick of damage over time and health regeneration. If the Rebirth stat has just saved the hero,
/// starts its invulnerability and visual effect.
pub(super) fn tick_status(CombatContext { hero, level, sim, effects, hits, .. }: &mut CombatContext) {
    let amount = hero.vitals.statuses.dot_damage(hero.client_tick);
    if amount > 0 && hero.vitals.health > 0 {
        let source = hero.vitals.dot_source.clone();
        hero.take_damage(amount, &source.name, effects);
        let mut hit = DamageEvent::on_hero(hero, amount);
        if source.rival.is_some() && hero.vitals.health <= 0 {
            hit = DamageEvent { attacker: source.rival, reward: KillReward::RIVAL, is_uncredited_kill: true, ..hit };
        }
        hits.push(hit);
    }
    if hero.client_tick.is_multiple_of(REGEN_INTERVAL_TICKS) {
        hero.heal(hero.stats[Stat::Regen], effects);
    }
    if hero.passives.rebirth == Rebirth::Triggered {
        hero.passives.rebirth = Rebirth::Spent;
        hero.pvp.invulnerable_until = sim.now + REBIRTH_IFRAME_TICKS;
        hero.vitals.invulnerable_until = hero.client_tick + REBIRTH_IFRAME_TICKS;
        level.visuals.spawn_effect(Fx::new("fx.rebirth", "rebirth"), hero.body.position, sim);
    }
}

/// Returns the first hazard that touches the hero, or `None` while the hero is invulnerable. Marks any but a pool so
/// that it cannot hit this hero again, and stops a projectile. Tells the boons of a hazard that a dash evades.
fn take_first_hit(CombatContext { hero, level, .. }: &mut CombatContext) -> Option<Hazard> {
    let position = hero.body.position;
    let bit = 1 << hero.seat.0;
    let tick = hero.client_tick;
    let is_invulnerable = tick < hero.vitals.invulnerable_until;
    if is_invulnerable && !hero.passives.can_evade {
        return None;
    }
    let ignores_pools = is_invulnerable || tick < hero.vitals.pool_immune_until;
    let mut live =
        level.hazards.all.iter_mut().filter(|hazard| hazard.is_active(tick) && !(ignores_pools && hazard.is_pool()));
    let hazard = live.find(|hazard| {
        let at = hazard.position(tick);
        let margin = if is_invulnerable { EVADE_MARGIN } else { HERO_HITBOX_RADIUS };
        hazard.hit_seats & bit == 0
            && hazard.touches(tick, position, margin)
            && level.terrain.in_sight(at.tile(), position.tile())
    })?;
    if is_invulnerable {
        hero.passives.can_evade = false;
        hero.build.boons.notify(Trigger::Evade);
        return None;
    }
    if !hazard.is_pool() {
        hazard.hit_seats |= bit;
    }
    if hazard.projectile.is_some() {
        hazard.last_tick = tick;
    }
    Some(hazard.clone())
}
