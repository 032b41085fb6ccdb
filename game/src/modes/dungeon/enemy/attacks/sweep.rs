//! Sweep: a beam that turns through an arc, and that walls block. The enemy then stands still until its cooldown ends.

use protocol::{Angle, Archetype, Point, Pose, Role, Shape, TILE, Thing};

use super::kind::{Aim, AttackContext, EnemyAttack};
use crate::content::{AttackDef, Ticks};
use crate::core::entities::set_pose;
use crate::modes::dungeon::enemy::AiState;
use crate::modes::dungeon::enemy::context::{AiAction, AiContext};
use crate::modes::dungeon::level::hazards::{BeamStep, Hazard, HazardKind};

pub(super) struct Sweep<'a> {
    pub art: &'a str,
    pub degrees: u8,
    pub lasts: Ticks,
}

impl Sweep<'_> {
    /// Returns half of the arc, in 256ths of a turn.
    fn half_arc(&self) -> i32 {
        i32::from(self.degrees) * 128 / 360
    }

    fn arc(&self, ctx: &AttackContext) -> Shape {
        Shape::Cone { radius: ctx.attack.shape.reach(), spread: self.half_arc() as u8 }
    }

    /// Returns the turn from `aim` to the edge of the arc on the side of `spot`, in 256ths of a turn.
    fn start_offset(&self, here: Point, aim: Angle, spot: Point) -> i32 {
        let is_clockwise_of_aim = here.angle_to(spot).difference(aim.turned(64)) < 64;
        if is_clockwise_of_aim { self.half_arc() } else { -self.half_arc() }
    }
}

impl EnemyAttack for Sweep<'_> {
    /// Returns one spot, to the left or the right of the enemy at random. The beam starts on that side.
    fn target_spots(&self, ctx: &AttackContext, aim: Aim) -> Vec<Point> {
        let side = if aim.ring_start.0.is_multiple_of(2) { 64 } else { -64 };
        vec![ctx.here() + aim.angle.turned(side).vector(TILE)]
    }

    /// Shows the whole arc, and the lane at which the beam starts.
    fn telegraph(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) {
        let here = ctx.here();
        let start = angle.turned(self.start_offset(here, angle, spots[0]));
        ctx.add_telegraph(self.arc(ctx), here, angle);
        ctx.add_telegraph(ctx.hitbox(start), here, start);
    }

    fn execute(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) -> Option<AiAction> {
        let here = ctx.here();
        let offset = self.start_offset(here, angle, spots[0]);
        let ticks = self.lasts.0 as i32;
        let archetype = |shape| Archetype::new(self.art, Role::Telegraph { shape, ticks: 0 });
        let thing = ctx.sim.spawn_transient(archetype(ctx.hitbox(angle)), here);
        let mut steps = Vec::new();
        for tick in 0..=ticks {
            let angle = angle.turned(offset - 2 * offset * tick / ticks);
            let shape = ctx.hitbox(angle);
            let archetype = ctx.sim.archetypes.intern(archetype(shape));
            steps.push(BeamStep { shape, thing: Thing { angle, archetype, ..thing } });
        }
        let until = ctx.sim.now + self.lasts.0;
        let hazard = ctx.hazard(self.arc(ctx), here, angle);
        ctx.hazards.all.push(Hazard { kind: HazardKind::Beam(steps), last_tick: until, ..hazard });
        ctx.enemy.state = AiState::Sweeping { until };
        ctx.spawn_effects(&[here]);
        None
    }
}

/// Starts the cooldown of an enemy whose beam has finished its arc.
pub(crate) fn end_sweep(ai: &mut AiContext, attack: &AttackDef) {
    let mut ctx = AttackContext::new(ai, attack);
    ctx.begin_recovery(true);
    set_pose(&mut ctx.enemy.thing, Pose::Idle, ctx.sim.now);
}
