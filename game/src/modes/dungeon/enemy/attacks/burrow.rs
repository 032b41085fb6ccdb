//! Burrow: the enemy follows its target under the floor, where it cannot be hit, and erupts. It then stands still
//! until its cooldown ends.

use protocol::{Angle, PIXEL, Point, Pose};

use super::kind::{AttackContext, EnemyAttack};
use crate::content::{AttackDef, Speed, Ticks};
use crate::core::entities::set_pose;
use crate::modes::dungeon::enemy::context::{AiAction, AiContext, Perception};
use crate::modes::dungeon::enemy::{AiState, Enemy};
use crate::modes::dungeon::level::visual_effects::Fx;

/// How long the enemy takes to dig in. A stun still interrupts it.
const DIG_TICKS: u32 = 10;
/// The mound stops once it is this near its target, in world units.
const ARRIVAL_RANGE: i32 = 4 * PIXEL;

pub(super) struct Burrow {
    pub speed: Speed,
    /// The maximum time for which the mound follows its target.
    pub lasts: Ticks,
}

impl EnemyAttack for Burrow {
    fn is_useful(&self, _attack: &AttackDef, enemy: &Enemy, perception: &Perception) -> bool {
        enemy.may_pursue_to(perception.target)
    }

    fn is_melee(&self) -> bool {
        true
    }

    /// Returns the time to dig in. The attack's own `windup` is that of the eruption.
    fn windup_ticks(&self, _attack: &AttackDef) -> u32 {
        DIG_TICKS
    }

    /// Shows nothing, because digging in does no damage.
    fn telegraph(&self, _ctx: &mut AttackContext, _angle: Angle, _spots: &[Point]) {}

    fn execute(&self, ctx: &mut AttackContext, _angle: Angle, _spots: &[Point]) -> Option<AiAction> {
        ctx.enemy.state = AiState::Burrowing { until: ctx.sim.now + self.lasts.0, speed: self.speed.0.into() };
        set_pose(&mut ctx.enemy.thing, Pose::Skill, ctx.sim.now);
        ctx.visuals.spawn_effect(Fx::new("fx.dust", "rummage"), ctx.here(), ctx.sim);
        None
    }
}

/// Moves a mound towards its target. Under the target, or on the tick `until`, it stops and telegraphs its eruption.
pub(crate) fn continue_burrow(ai: &mut AiContext, attack: &AttackDef, until: u32, speed: i32) {
    let mut ctx = AttackContext::new(ai, attack);
    let here = ctx.here();
    let angle = ctx.perception.approach_angle(here);
    let target = ctx.perception.target;
    if ctx.sim.now >= until || here.within(target, ARRIVAL_RANGE.max(speed)) || !ctx.enemy.may_pursue_to(target) {
        ctx.add_telegraph(ctx.hitbox(angle), here, angle);
        ctx.enemy.state = AiState::Surfacing { until: ctx.sim.now + attack.windup.0 };
    } else {
        ctx.enemy.move_by(angle.vector(speed), ctx.perception.terrain);
        ctx.enemy.thing.angle = angle.snapped();
    }
}

/// Brings a burrower back above the floor, and hits the attack's circle.
pub(crate) fn erupt(ai: &mut AiContext, attack: &AttackDef) {
    let mut ctx = AttackContext::new(ai, attack);
    let here = ctx.here();
    let angle = ctx.enemy.thing.angle;
    ctx.hazards.all.push(ctx.hazard(ctx.hitbox(angle), here, angle));
    ctx.spawn_effects(&[here]);
    ctx.begin_recovery(true);
    set_pose(&mut ctx.enemy.thing, Pose::Attack, ctx.sim.now);
}
