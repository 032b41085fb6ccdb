//! Burn and poison damage to enemies, and the credit for kills by damage over time.

use crate::mode::Effects;
use crate::modes::dungeon::combat::context::{CombatContext, DamageEvent};
use crate::modes::dungeon::world::World;

/// Credits each rival's death by burn or poison that `hits` records, then applies this tick's burn and poison damage to
/// enemies. A kill is credited to the hero who inflicted the effect, even one who is now on another level.
pub(crate) fn apply(world: &mut World, hits: &mut Vec<DamageEvent>, effects: &mut Effects) {
    let World { rules, sim, levels, heroes, .. } = world;
    for hit in hits.iter().filter(|hit| hit.is_uncredited_kill) {
        if let Some(source) = hit.attacker {
            heroes[source.index()].credit_kill(hit.reward, &rules.content, effects);
        }
    }
    for level in levels {
        for index in 0..level.enemies.len() {
            let enemy = &level.enemies[index];
            if let Some(source) = enemy.dot_source
                && let amount @ 1.. = enemy.statuses.dot_damage(sim.now)
            {
                let hero = &mut heroes[source.index()];
                CombatContext { hero, rivals: Vec::new(), level, rules, sim, effects, hits }
                    .damage_enemy(index, amount, false);
            }
        }
    }
}
