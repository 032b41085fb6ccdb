//! Ward: protects the other enemies within the attack's shape, until the warder is hurt.

use protocol::{Angle, Point, Shape, Terrain};

use super::kind::{AttackContext, EnemyAttack};
use crate::content::{AttackDef, AttackKind, Ticks};
use crate::modes::dungeon::enemy::Enemy;
use crate::modes::dungeon::enemy::context::{AiAction, Perception};

pub(super) struct CastWard {
    pub lasts: Ticks,
}

impl EnemyAttack for CastWard {
    fn is_useful(&self, attack: &AttackDef, enemy: &Enemy, perception: &Perception) -> bool {
        let here = enemy.thing.position;
        let is_target = |other: &Enemy| is_ward_target(other, here, attack.shape.into(), perception.terrain);
        perception.allies().any(|other| other.ward.is_none() && is_target(other))
    }

    /// Shows nothing, because the attack does no damage.
    fn telegraph(&self, _ctx: &mut AttackContext, _angle: Angle, _spots: &[Point]) {}

    fn execute(&self, ctx: &mut AttackContext, _angle: Angle, spots: &[Point]) -> Option<AiAction> {
        ctx.spawn_effects(spots);
        Some(AiAction::Ward { shape: ctx.attack.shape.into(), until: ctx.sim.now + self.lasts.0 })
    }
}

/// Returns whether a warder at `warder` would protect `other`. Warders do not protect each other, so that there is
/// always one to hit.
pub(crate) fn is_ward_target(other: &Enemy, warder: Point, shape: Shape, terrain: &Terrain) -> bool {
    let at = other.thing.position;
    other.health > 0
        && other.is_exposed()
        && shape.touches(warder, Angle::EAST, at, 0)
        && !other.kind.all_attacks().any(|attack| matches!(attack.kind, AttackKind::Ward { .. }))
        && terrain.in_sight(warder.tile(), at.tile())
}
