//! `AreaEffect`: a circle that a hero's spell keeps affecting, such as burning ground, a bomb or a trap.

use protocol::{Archetype, Point, Role, Thing, ThingId};

use super::attack::{AttackSource, HeroAttack};
use crate::content::AreaDef;
use crate::modes::dungeon::world::{SimContext, digest_fields};

/// How long after it is placed a trap can spring.
const TRAP_ARMING_TICKS: u32 = 8;

#[derive(Debug)]
pub(crate) struct AreaEffect {
    pub thing: Thing,
    pub(super) def: AreaDef,
    pub(super) attack: HeroAttack,
    /// The number of ticks that the area has been updated for.
    age: u32,
}

digest_fields!(AreaEffect { thing, attack, age } except { def });

impl AreaEffect {
    pub(super) fn new(def: &AreaDef, source: AttackSource, at: Point, hero: ThingId, sim: &mut SimContext) -> Self {
        let role = Role::AreaEffect { follows: def.follows.then_some(hero) };
        let attack = HeroAttack {
            atk_percent: def.power.into(),
            knockback: def.knockback.0 - def.pull.0,
            stun_ticks: def.stun.0,
            inflicts: def.inflicts,
            source,
        };
        Self { thing: sim.spawn_transient(Archetype::new(&def.art, role), at), def: def.clone(), attack, age: 0 }
    }

    /// Ages the area by one tick, and returns whether it hits on that tick. `is_target_near` is asked only by a trap.
    pub(super) fn advance(&mut self, is_target_near: impl FnOnce() -> bool) -> bool {
        let age = self.age;
        self.age += 1;
        if self.def.is_trap {
            let springs = age >= TRAP_ARMING_TICKS && is_target_near();
            if springs {
                self.age = self.def.lasts.0;
            }
            return springs;
        }
        self.def.power > 0 && self.def.every.map_or(self.has_ended(), |every| age.is_multiple_of(every.0))
    }

    pub(super) fn has_ended(&self) -> bool {
        self.age >= self.def.lasts.0
    }
}
