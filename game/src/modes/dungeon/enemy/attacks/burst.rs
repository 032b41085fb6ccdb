//! Burst: an explosion that hits the attack's shape and kills the attacker.

use protocol::{Angle, Point};

use super::kind::{AttackContext, EnemyAttack};
use crate::modes::dungeon::enemy::context::AiAction;

pub(super) struct Burst;

impl EnemyAttack for Burst {
    fn execute(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) -> Option<AiAction> {
        ctx.blast(spots, angle);
        ctx.spawn_effects(spots);
        // `Level::kill_spent_bombers` kills the enemy a few ticks later, once the blast has been shown.
        ctx.enemy.health = 0;
        None
    }
}
