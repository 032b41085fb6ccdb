//! Hook: a projectile on a chain, which pulls the hero that it hits to the enemy. After a hit the enemy attacks again
//! as the hero arrives. After a miss it stands still until its cooldown ends.

use protocol::{Angle, Archetype, HOOK_SPEED, PIXEL, Point, Role, Thing};

use super::kind::{AttackContext, EnemyAttack};
use crate::content::{AttackDef, AttackKind, Speed};
use crate::modes::dungeon::enemy::Enemy;
use crate::modes::dungeon::enemy::context::{AiAction, Perception};
use crate::modes::dungeon::level::hazards::{Hazard, HazardKind};

/// The maximum distance from the enemy's hitbox at which a pull ends, in world units.
const PULL_GAP: i32 = 14 * PIXEL;
const CHAIN_ART: &str = "missile.link";

pub(super) struct Hook<'a> {
    pub missile: &'a str,
}

impl EnemyAttack for Hook<'_> {
    fn is_useful(&self, _attack: &AttackDef, enemy: &Enemy, perception: &Perception) -> bool {
        !enemy.thing.position.within(perception.target, enemy.kind.radius.0 + AttackKind::MIN_HOOK_RANGE)
    }

    fn execute(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) -> Option<AiAction> {
        let archetype = Archetype { held: CHAIN_ART.into(), ..Archetype::new(self.missile, Role::Projectile) };
        let thing = Thing { angle, ..ctx.sim.spawn_transient(archetype, ctx.here()) };
        let kind = HazardKind::Hook { gap: ctx.enemy.kind.radius.0 + PULL_GAP };
        let hazard = ctx.moving_hazard(ctx.hitbox(angle), angle, Speed(HOOK_SPEED as u8));
        ctx.hazards.all.push(Hazard { kind, projectile: Some(thing), ..hazard });
        ctx.spawn_effects(spots);
        ctx.begin_recovery(true);
        None
    }
}
