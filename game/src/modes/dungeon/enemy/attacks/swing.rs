//! Swing: a melee hit on the attack's shape.

use protocol::{Angle, Point};

use super::kind::{AttackContext, EnemyAttack};
use crate::modes::dungeon::enemy::context::AiAction;

pub(super) struct Swing;

impl EnemyAttack for Swing {
    fn is_melee(&self) -> bool {
        true
    }

    fn execute(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) -> Option<AiAction> {
        ctx.hazards.all.push(ctx.hazard(ctx.hitbox(angle), ctx.here(), angle));
        ctx.spawn_effects(spots);
        None
    }
}
