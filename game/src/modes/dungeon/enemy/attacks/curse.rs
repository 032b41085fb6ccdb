//! Curse: area hits on the ground, under and around the target or in a line towards it.

use protocol::{Angle, PIXEL, Point, Shape, TILE};

use super::kind::{Aim, AttackContext, EnemyAttack};
use crate::modes::dungeon::enemy::context::AiAction;

/// How far neighbouring circles overlap, in world units.
const OVERLAP: i32 = 2 * PIXEL;
/// With more circles than this, the ring around the target widens to fit them.
const TIGHT_RING_CIRCLES: i32 = 5;

pub(super) struct Curse {
    pub circles: u8,
    pub is_line: bool,
}

impl EnemyAttack for Curse {
    fn target_spots(&self, ctx: &AttackContext, aim: Aim) -> Vec<Point> {
        let circles = i32::from(self.circles);
        let spacing =
            if let Shape::Circle { radius } = ctx.attack.shape.into() { 2 * radius - OVERLAP } else { 2 * TILE };
        let is_open = |spot: &Point| !ctx.perception.terrain.kind(spot.tile()).wall;
        if self.is_line {
            (1..=circles).map(|nth| ctx.here() + aim.angle.vector(nth * spacing)).take_while(is_open).collect()
        } else {
            let target = ctx.perception.target;
            let radius = spacing * circles.max(TIGHT_RING_CIRCLES) / TIGHT_RING_CIRCLES;
            let ring = aim.ring(circles - 1).map(|direction| target + direction.vector(radius));
            [target].into_iter().chain(ring.filter(is_open)).collect()
        }
    }

    fn execute(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) -> Option<AiAction> {
        ctx.blast(spots, angle);
        ctx.spawn_effects(spots);
        None
    }
}
