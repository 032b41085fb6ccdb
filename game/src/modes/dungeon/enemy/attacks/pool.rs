//! Pool: patches of floor, under and around the target, that go on hurting whoever stands in them.

use protocol::{Angle, Archetype, Point, Role};

use super::kind::{Aim, AttackContext, EnemyAttack};
use crate::content::Ticks;
use crate::modes::dungeon::enemy::context::AiAction;
use crate::modes::dungeon::level::hazards::{Hazard, HazardKind};

pub(super) struct Pool<'a> {
    pub art: &'a str,
    pub count: u8,
    pub lasts: Ticks,
}

impl EnemyAttack for Pool<'_> {
    fn target_spots(&self, ctx: &AttackContext, aim: Aim) -> Vec<Point> {
        let mut spots = ctx.spots_around_target(aim, self.count.into());
        spots.retain(|spot| !ctx.perception.terrain.kind(spot.tile()).solid);
        spots
    }

    /// Leaves the pools. The enemy does not own them, so they outlast it.
    fn execute(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) -> Option<AiAction> {
        let now = ctx.sim.now;
        let shape = ctx.hitbox(angle);
        for &spot in spots {
            let thing = ctx.sim.spawn_transient(Archetype::new(self.art, Role::Telegraph { shape, ticks: 0 }), spot);
            let hazard = ctx.hazard(shape, spot, angle);
            let pool = Hazard { kind: HazardKind::Pool(thing), last_tick: now + self.lasts.0, owner: None, ..hazard };
            ctx.hazards.add_pool(pool, now);
        }
        ctx.spawn_effects(spots);
        None
    }
}
