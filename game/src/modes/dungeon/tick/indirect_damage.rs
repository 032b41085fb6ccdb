//! Damage to enemies that no attack deals directly: burn, poison and the dungeon's own hazards. Also the credit for
//! kills by damage over time.

use protocol::TILE;

use crate::mode::Effects;
use crate::modes::dungeon::combat::context::{CombatContext, DamageEvent};
use crate::modes::dungeon::combat::status::DOT_INTERVAL_TICKS;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::world::World;

/// The distance within which a hero sees a hazard hit an enemy, in world units.
const WITNESS_RANGE: i32 = 8 * TILE;

/// Credits each rival's death by burn or poison that `hits` records, then applies this tick's burn, poison and hazard
/// damage to enemies. A kill is credited to the hero who inflicted the effect, even one who is now on another level.
pub(crate) fn apply(world: &mut World, hits: &mut Vec<DamageEvent>, effects: &mut Effects) {
    let World { rules, sim, levels, heroes, .. } = world;
    for hit in hits.iter().filter(|hit| hit.is_uncredited_kill) {
        if let Some(source) = hit.attacker {
            heroes[source.index()].credit_kill(hit.reward, &rules.content, effects);
        }
    }
    let is_dot_due = sim.now.is_multiple_of(DOT_INTERVAL_TICKS);
    for level in levels {
        let dotted_count = if is_dot_due { level.enemies.len() } else { 0 };
        for index in 0..dotted_count {
            let enemy = &level.enemies[index];
            if let Some(source) = enemy.dot_source
                && let amount @ 1.. = enemy.statuses.dot_damage(sim.now)
            {
                let hero = &mut heroes[source.index()];
                CombatContext { hero, rivals: Vec::new(), level, rules, sim, effects, hits }
                    .damage_enemy(index, amount, false);
            }
        }
        for (index, amount) in hazard_hits(level, sim.now) {
            // A hazard hurts only an enemy that a hero is near enough to see, and that hero is credited with it.
            let enemy = &level.enemies[index];
            let at = enemy.thing.position;
            // It never kills a boss or the hunter, whose reward or curse must not fall on a bystander.
            let amount = if enemy.kind.is_boss() || enemy.is_hunter { amount.min(enemy.health - 1) } else { amount };
            let witnesses = heroes.iter_mut().filter(|hero| {
                hero.depth == level.zone.depth
                    && hero.is_up()
                    && level.is_in_view(hero.body.position, at, WITNESS_RANGE)
            });
            if let Some(hero) = witnesses.min_by_key(|hero| hero.body.position.distance(at)).filter(|_| amount > 0) {
                CombatContext { hero, rivals: Vec::new(), level, rules, sim, effects, hits }
                    .damage_enemy(index, amount, false);
            }
        }
    }
}

/// Returns the index of each enemy that one of the dungeon's own hazards hits on this tick, with the damage.
fn hazard_hits(level: &Level, now: u32) -> Vec<(usize, i32)> {
    let mut hits = Vec::new();
    for hazard in level.hazards.all.iter().filter(|hazard| hazard.enemy_damage > 0 && hazard.first_tick == now) {
        for (index, enemy) in level.enemies.iter().enumerate().filter(|(_, enemy)| enemy.is_exposed()) {
            let at = enemy.thing.position;
            if hazard.shape.touches(hazard.origin, hazard.angle, at, enemy.kind.radius.0 / 2)
                && level.terrain.in_sight(hazard.origin.tile(), at.tile())
            {
                hits.push((index, hazard.enemy_damage));
            }
        }
    }
    hits
}
