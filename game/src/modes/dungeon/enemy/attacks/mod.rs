//! Enemy attacks: the wind-up and execution that all share, and the dispatch to the file for each kind.
//!
//! A new kind needs a variant of `AttackKind`, a file here that implements [`EnemyAttack`], and an arm in [`dispatch`].

mod blink;
mod burrow;
mod burst;
mod charge;
mod curse;
mod hook;
mod kind;
mod leap;
mod mend;
mod pool;
mod shoot;
mod summon;
mod sweep;
mod swing;
mod ward;

use protocol::{Angle, Point, Pose};

use self::blink::Blink;
use self::burrow::Burrow;
pub(super) use self::burrow::{continue_burrow, erupt};
use self::burst::Burst;
use self::charge::Charge;
pub(super) use self::charge::continue_charge;
use self::curse::Curse;
use self::hook::Hook;
use self::kind::{Aim, AttackContext, EnemyAttack};
use self::leap::Leap;
pub(super) use self::leap::continue_leap;
use self::mend::Mend;
pub(crate) use self::mend::is_heal_target;
use self::pool::Pool;
use self::shoot::Shoot;
use self::summon::Summon;
use self::sweep::Sweep;
pub(super) use self::sweep::end_sweep;
use self::swing::Swing;
use self::ward::CastWard;
pub(crate) use self::ward::is_ward_target;
use super::context::{AiAction, AiContext, Perception};
use super::{AiState, Enemy};
use crate::content::{AttackDef, AttackKind, Stance};
use crate::core::entities::set_pose;

/// Calls `action` with the implementation of an attack's kind.
fn dispatch<T>(attack: &AttackDef, action: impl FnOnce(&dyn EnemyAttack) -> T) -> T {
    match attack.kind {
        AttackKind::Swing => action(&Swing),
        AttackKind::Charge { speed } => action(&Charge { speed }),
        AttackKind::Shoot { ref missile, speed, count, degrees } => {
            action(&Shoot { missile, speed, count, gap_degrees: degrees })
        }
        AttackKind::GroundCircles { circles, line } => action(&Curse { circles, is_line: line }),
        AttackKind::Burst => action(&Burst),
        AttackKind::Leap => action(&Leap),
        AttackKind::Summon { ref enemy, count } => action(&Summon { enemy_id: enemy, max_minions: count }),
        AttackKind::Heal { percent } => action(&Mend { percent }),
        AttackKind::Burrow { speed, lasts } => action(&Burrow { speed, lasts }),
        AttackKind::Blink => action(&Blink),
        AttackKind::Hook { ref missile } => action(&Hook { missile }),
        AttackKind::Pool { ref art, count, lasts } => action(&Pool { art, count, lasts }),
        AttackKind::Ward { lasts } => action(&CastWard { lasts }),
        AttackKind::Sweep { ref art, degrees, lasts } => action(&Sweep { art, degrees, lasts }),
    }
}

/// Returns whether the target is in an attack's range, and the attack would do something.
pub(super) fn is_useful(attack: &AttackDef, enemy: &Enemy, perception: &Perception) -> bool {
    enemy.thing.position.within(perception.target, attack.range.0)
        && dispatch(attack, |kind| kind.is_useful(attack, enemy, perception))
}

/// Starts an attack's wind-up: chooses where it will land, and shows its telegraphs.
pub(super) fn wind_up(ai: &mut AiContext, attack: &AttackDef) {
    let mut ctx = AttackContext::new(ai, attack);
    let now = ctx.sim.now;
    dispatch(attack, |kind| {
        kind.prepare(&mut ctx);
        let angle = ctx.here().angle_to(ctx.perception.target);
        let aim = Aim { angle, ring_start: Angle(ctx.sim.ai_rng.below(256) as u8) };
        let spots = kind.target_spots(&ctx, aim);
        kind.telegraph(&mut ctx, angle, &spots);
        let enemy = &mut *ctx.enemy;
        enemy.state = AiState::WindingUp { until: now + kind.windup_ticks(attack), angle, spots };
        enemy.thing.angle = angle.snapped();
        enemy.thing.pose = if enemy.kind.is_boss() && !kind.is_melee() { Pose::Ability } else { Pose::Windup };
        enemy.thing.pose_tick = now;
    });
}

/// Executes an attack at the end of its wind-up.
pub(super) fn execute(ai: &mut AiContext, attack: &AttackDef, angle: Angle, spots: &[Point]) -> Option<AiAction> {
    let mut ctx = AttackContext::new(ai, attack);
    set_pose(&mut ctx.enemy.thing, Pose::Attack, ctx.sim.now);
    ctx.begin_recovery(ctx.enemy.kind.stance == Stance::Shield);
    dispatch(attack, |kind| kind.execute(&mut ctx, angle, spots))
}
