//! Blink: a teleport to just behind the target, followed by a melee hit. Keeping one's distance is no defence.

use protocol::{Angle, Point, move_and_slide};

use super::kind::{AttackContext, EnemyAttack};
use super::swing::Swing;
use crate::content::{AttackDef, AttackKind};
use crate::modes::dungeon::enemy::Enemy;
use crate::modes::dungeon::enemy::context::{AiAction, Perception};
use crate::modes::dungeon::level::visual_effects::Fx;

/// The sides of the target at which the enemy tries to appear, in order: behind, each flank, and in front. Each is an
/// [`Angle`] from the enemy's line to the target, in 256ths of a turn.
const SIDES: [i32; 4] = [0, 64, -64, 128];
/// A boss is tall enough to hide a hero whom it stands in front of, so it avoids appearing within this [`Angle`] of
/// south of its target, in 256ths of a turn.
const HIDING_HALF_ARC: u8 = 40;
/// The way from the target to the arrival point is tested for obstacles in this many steps.
const ARRIVAL_STEPS: i32 = 20;

pub(super) struct Blink;

impl EnemyAttack for Blink {
    fn is_useful(&self, _attack: &AttackDef, enemy: &Enemy, perception: &Perception) -> bool {
        enemy.may_pursue_to(perception.target)
    }

    fn is_melee(&self) -> bool {
        true
    }

    fn prepare(&self, ctx: &mut AttackContext) {
        let to = arrival(ctx);
        ctx.visuals.spawn_effect(Fx::silent("fx.vanish"), ctx.here(), ctx.sim);
        ctx.visuals.spawn_effect(Fx::new("fx.vanish", "blink"), to, ctx.sim);
        ctx.enemy.thing.position = to;
    }

    fn execute(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) -> Option<AiAction> {
        // The enemy stays put for its cooldown, so that a hero who avoids the hit can turn round and answer it.
        ctx.begin_recovery(true);
        Swing.execute(ctx, angle, spots)
    }
}

/// Returns where the enemy appears: on the first side of the target that has room, or else on the roomiest. The point
/// is reached by walking out from the target, so it is never in a wall or beyond one.
fn arrival(ctx: &AttackContext) -> Point {
    let target = ctx.perception.target;
    let step_length = (ctx.enemy.kind.radius.0 + AttackKind::BLINK_GAP) / ARRIVAL_STEPS;
    let behind = ctx.here().angle_to(target);
    let candidates = SIDES.map(|side| {
        let direction = behind.turned(side);
        let hides_target = ctx.enemy.kind.is_boss() && direction.difference(Angle::SOUTH) <= HIDING_HALF_ARC;
        let step = direction.vector(step_length);
        let reached = (0..ARRIVAL_STEPS).fold(target, |at, _| move_and_slide(ctx.perception.terrain, at, step));
        let wanted = target + Point::new(step.x * ARRIVAL_STEPS, step.y * ARRIVAL_STEPS);
        (reached, (reached.distance(wanted), hides_target))
    });
    candidates.into_iter().min_by_key(|&(_, drawbacks)| drawbacks).map_or(target, |(reached, _)| reached)
}
