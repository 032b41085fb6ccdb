//! Burst: an explosion that hits the attack's shape and kills the attacker.

use protocol::{Angle, Point};

use super::kind::{AttackContext, EnemyAttack};
use crate::modes::dungeon::enemy::context::AiAction;

pub(super) struct Burst;

impl EnemyAttack for Burst {
    fn execute(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) -> Option<AiAction> {
        ctx.blast(spots, angle);
        ctx.spawn_effects(spots);
        // The level kills the enemy once it has shown the blast.
        ctx.enemy.health = 0;
        None
    }
}
