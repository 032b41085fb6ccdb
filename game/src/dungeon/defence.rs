//! Damage to a hero from hazards and status effects, tested at the tick that its player's screen showed.

use protocol::PIXEL;

use super::danger::Hazard;
use super::fight::{FOR_A_RIVAL, Fight, Hit};
use super::knacks::Rebirth;
use crate::content::TICK_RATE;
use crate::stats::{Stat, soften};

/// The hitbox is smaller than the sprite, so that a near miss is a miss.
const HERO_RADIUS: i32 = 3 * PIXEL;
/// The invulnerability after a hit, so that a pack cannot land all its attacks at once.
const MERCY_TICKS: u32 = 10;
const MOST_WARD: i32 = 75;
const RECOVERY_TICKS: u32 = 10 * TICK_RATE;
/// The invulnerability after a rebirth.
const REBIRTH_TICKS: u32 = 2 * TICK_RATE;

/// Applies the first hazard that hits the hero on its current client tick.
pub(super) fn suffer(fight: &mut Fight) {
    let Some(Hazard { force, inflicts, killer, wielder, missile, .. }) = meet(fight) else { return };
    let force = fight.vary(force);
    let Fight { hero, level, stage, .. } = fight;
    hero.untouchable_until = hero.seen + MERCY_TICKS;
    if hero.knacks.turns_aside(&hero.stats, hero.seen, stage) {
        return level.dangers.show("fx.block", "block", hero.body.position, stage);
    }
    let ward = if missile.is_some() { hero.stats[Stat::Ward].min(MOST_WARD) } else { 0 };
    let amount = soften(force * (100 - ward) / 100, hero.stats[Stat::Def]);
    hero.hurt(amount, &killer, fight.effects);
    inflicts.into_iter().for_each(|ailment| hero.afflict(ailment, amount, (&killer, None)));
    fight.hits.push(Hit::on(hero, amount));
    let thorns = hero.stats[Stat::Thorns];
    if let Some(index) = level.enemies.iter().position(|enemy| Some(enemy.thing.id) == wielder && thorns > 0) {
        fight.wound(index, thorns, false);
    }
}

/// Applies one client tick of damage over time and health regeneration, and completes a rebirth.
pub(super) fn endure(Fight { hero, level, stage, effects, hits, .. }: &mut Fight) {
    let amount = hero.ailments.damage(hero.seen);
    if amount > 0 && hero.health > 0 {
        let (killer, by) = hero.tormentor.clone();
        hero.hurt(amount, &killer, effects);
        let mut hit = Hit::on(hero, amount);
        if by.is_some() && hero.health <= 0 {
            hit = Hit { by, earnings: FOR_A_RIVAL, is_uncredited_kill: true, ..hit };
        }
        hits.push(hit);
    }
    if hero.seen.is_multiple_of(RECOVERY_TICKS) {
        hero.heal(hero.stats[Stat::Regen], effects);
    }
    if hero.knacks.rebirth == Rebirth::Rising {
        (hero.knacks.rebirth, hero.risen_until) = (Rebirth::Spent, stage.now + REBIRTH_TICKS);
        hero.untouchable_until = hero.seen + REBIRTH_TICKS;
        level.dangers.show("fx.rebirth", "rebirth", hero.body.position, stage);
    }
}

/// Returns the first hazard that touches the hero, and marks it so that it cannot hit this hero again.
fn meet(Fight { hero, level, .. }: &mut Fight) -> Option<Hazard> {
    let (position, bit, tick) = (hero.body.position, 1 << hero.seat.0, hero.seen);
    if tick < hero.untouchable_until {
        return None;
    }
    let mut live = level.dangers.hazards.iter_mut().filter(|hazard| (hazard.ticks.0..=hazard.ticks.1).contains(&tick));
    let hazard = live.find(|hazard| {
        let at = hazard.position(tick);
        hazard.struck & bit == 0
            && hazard.shape.touches(at, hazard.angle, position, HERO_RADIUS)
            && level.terrain.in_sight(at.tile(), position.tile())
    })?;
    hazard.struck |= bit;
    if hazard.missile.is_some() {
        hazard.ticks.1 = tick;
    }
    Some(hazard.clone())
}
