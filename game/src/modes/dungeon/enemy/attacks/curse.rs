//! Curse: area hits on the ground, under and around the target or in a line towards it.

use protocol::{Angle, Point};

use super::kind::{Aim, AttackContext, EnemyAttack};
use crate::modes::dungeon::enemy::context::AiAction;

pub(super) struct Curse {
    pub circles: u8,
    pub is_line: bool,
}

impl EnemyAttack for Curse {
    fn target_spots(&self, ctx: &AttackContext, aim: Aim) -> Vec<Point> {
        let circles = i32::from(self.circles);
        if self.is_line {
            let spacing = ctx.circle_spacing();
            let is_open = |spot: &Point| !ctx.perception.terrain.kind(spot.tile()).wall;
            (1..=circles).map(|nth| ctx.here() + aim.angle.vector(nth * spacing)).take_while(is_open).collect()
        } else {
            ctx.spots_around_target(aim, circles)
        }
    }

    fn execute(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) -> Option<AiAction> {
        ctx.blast(spots, angle);
        ctx.spawn_effects(spots);
        None
    }
}
