//! Charge: a rush along the attack's lane, after which the enemy stands still until its cooldown ends.

use protocol::{Angle, Point, Pose, Shape};

use super::kind::{AttackContext, EnemyAttack};
use crate::content::{AttackDef, Speed};
use crate::core::entities::set_pose;
use crate::modes::dungeon::enemy::AiState;
use crate::modes::dungeon::enemy::context::{AiAction, AiContext};

pub(super) struct Charge {
    pub speed: Speed,
}

impl EnemyAttack for Charge {
    fn is_melee(&self) -> bool {
        true
    }

    fn telegraph(&self, ctx: &mut AttackContext, angle: Angle, _spots: &[Point]) {
        let here = ctx.here();
        let shape = path(ctx, angle);
        if let Shape::Lane { length, radius } = shape {
            // A charging enemy's hitbox is a circle, which extends past both ends of its lane.
            ctx.add_telegraph(Shape::Lane { length: length + 2 * radius, radius }, here - angle.vector(radius), angle);
        } else {
            ctx.add_telegraph(shape, here, angle);
        }
    }

    fn execute(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) -> Option<AiAction> {
        let hazard = ctx.moving_hazard(path(ctx, angle), angle, self.speed);
        ctx.enemy.state = AiState::Charging { until: hazard.last_tick, angle, speed: hazard.speed };
        ctx.hazards.all.push(hazard);
        if ctx.enemy.kind.is_boss() {
            set_pose(&mut ctx.enemy.thing, Pose::Skill, ctx.sim.now);
        }
        ctx.spawn_effects(spots);
        None
    }
}

/// Moves a charging enemy by `step`, or ends the charge after the tick `until`.
pub(crate) fn continue_charge(ai: &mut AiContext, attack: &AttackDef, until: u32, step: Point) {
    let mut ctx = AttackContext::new(ai, attack);
    if ctx.sim.now <= until {
        ctx.enemy.move_by(step, ctx.perception.terrain);
    } else {
        ctx.begin_recovery(true);
        set_pose(&mut ctx.enemy.thing, Pose::Idle, ctx.sim.now);
    }
}

/// Returns the lane of the charge, which ends at the first tile that cannot be walked on.
fn path(ctx: &AttackContext, angle: Angle) -> Shape {
    ctx.hitbox_until(angle, |tile| tile.wall || tile.solid)
}
