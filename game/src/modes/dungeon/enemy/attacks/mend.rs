//! Mend: heals the other enemies within the attack's shape.

use protocol::{Angle, Point, Shape};

use super::kind::{AttackContext, EnemyAttack};
use crate::content::{AttackDef, AttackKind};
use crate::modes::dungeon::enemy::Enemy;
use crate::modes::dungeon::enemy::context::{AiAction, Perception};

pub(super) struct Mend {
    /// The healing, as a percentage of each target's maximum health.
    pub percent: u8,
}

impl EnemyAttack for Mend {
    fn is_useful(&self, attack: &AttackDef, enemy: &Enemy, perception: &Perception) -> bool {
        perception.allies().any(|other| is_heal_target(other, enemy.thing.position, attack.shape.into()))
    }

    /// Shows nothing, because the attack does no damage.
    fn telegraph(&self, _ctx: &mut AttackContext, _angle: Angle, _spots: &[Point]) {}

    fn execute(&self, ctx: &mut AttackContext, _angle: Angle, spots: &[Point]) -> Option<AiAction> {
        ctx.spawn_effects(spots);
        Some(AiAction::Heal { shape: ctx.attack.shape.into(), percent: self.percent })
    }
}

/// Returns whether a healer at `healer` would heal `other`. Healers do not heal bosses or other healers, so that a
/// fight always ends.
pub(crate) fn is_heal_target(other: &Enemy, healer: Point, shape: Shape) -> bool {
    let heals = other.kind.attacks.iter().any(|attack| matches!(attack.kind, AttackKind::Heal { .. }));
    (1..other.max_health).contains(&other.health)
        && !(heals || other.kind.is_boss())
        && shape.touches(healer, Angle::EAST, other.thing.position, 0)
}
