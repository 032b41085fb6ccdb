//! Leap: a jump onto the target that deals damage on landing. The enemy then stands still until its cooldown ends.

use protocol::{Angle, Point, Pose};

use super::kind::{Aim, AttackContext, EnemyAttack};
use crate::content::AttackDef;
use crate::core::entities::set_pose;
use crate::modes::dungeon::enemy::AiState;
use crate::modes::dungeon::enemy::context::{AiAction, AiContext};

/// How long the enemy is in the air.
const LEAP_TICKS: u32 = 9;

pub(super) struct Leap;

impl EnemyAttack for Leap {
    fn is_melee(&self) -> bool {
        true
    }

    fn target_spots(&self, ctx: &AttackContext, _aim: Aim) -> Vec<Point> {
        vec![ctx.perception.target]
    }

    fn telegraph(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) {
        ctx.add_telegraph_for(ctx.attack.windup.0 + LEAP_TICKS, ctx.hitbox(angle), spots[0], angle);
    }

    fn execute(&self, ctx: &mut AttackContext, _angle: Angle, spots: &[Point]) -> Option<AiAction> {
        ctx.enemy.state = AiState::Leaping { until: ctx.sim.now + LEAP_TICKS, to: spots[0] };
        set_pose(&mut ctx.enemy.thing, Pose::Skill, ctx.sim.now);
        None
    }
}

/// Moves a leaping enemy towards `to`, where it lands on the tick `until`.
pub(crate) fn continue_leap(ai: &mut AiContext, attack: &AttackDef, until: u32, to: Point) {
    let mut ctx = AttackContext::new(ai, attack);
    let now = ctx.sim.now;
    if now < until {
        let remaining = to - ctx.here();
        let ticks_left = (until - now + 1) as i32;
        ctx.enemy.thing.position += Point::new(remaining.x / ticks_left, remaining.y / ticks_left);
    } else {
        ctx.enemy.thing.position = to;
        let angle = ctx.enemy.thing.angle;
        ctx.hazards.all.push(ctx.hazard(ctx.hitbox(angle), to, angle));
        ctx.spawn_effects(&[to]);
        ctx.begin_recovery(true);
        set_pose(&mut ctx.enemy.thing, Pose::Attack, now);
    }
}
