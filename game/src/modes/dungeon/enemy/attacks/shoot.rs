//! Shoot: a fan of projectiles, each of which flies down the attack's lane.

use protocol::{Angle, Archetype, Point, Role, Shape, TILE, Thing};

use super::kind::{AttackContext, EnemyAttack};
use crate::content::{Speed, fan_angles};
use crate::modes::dungeon::enemy::context::AiAction;
use crate::modes::dungeon::level::hazards::Hazard;

/// The maximum number of projectiles that each get a lane telegraph. More lanes would hide the floor, so a larger
/// volley gets one cone, or a circle around the enemy if it fans over 180 degrees or more.
const MAX_TELEGRAPH_LANES: u8 = 3;
/// The [`Angle`] by which a cone telegraph extends past the outermost projectiles, in 256ths of a turn.
const CONE_MARGIN: u8 = 4;

pub(super) struct Shoot<'a> {
    pub missile: &'a str,
    pub speed: Speed,
    pub count: u8,
    /// The angle between adjacent projectiles.
    pub gap_degrees: u8,
}

impl EnemyAttack for Shoot<'_> {
    fn telegraph(&self, ctx: &mut AttackContext, angle: Angle, _spots: &[Point]) {
        let here = ctx.here();
        let degrees = u32::from(self.gap_degrees);
        if self.count <= MAX_TELEGRAPH_LANES {
            for angle in fan_angles(angle, self.count.into(), self.gap_degrees) {
                ctx.add_telegraph(ctx.hitbox(angle), here, angle);
            }
        } else if u32::from(self.count) * degrees < 180 {
            let spread = (u32::from(self.count / 2) * degrees * 256 / 360) as u8 + CONE_MARGIN;
            ctx.add_telegraph(Shape::Cone { radius: ctx.attack.shape.reach(), spread }, here, angle);
        } else {
            ctx.add_telegraph(Shape::Circle { radius: ctx.enemy.kind.radius.0 + TILE }, here, angle);
        }
    }

    fn execute(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) -> Option<AiAction> {
        let here = ctx.here();
        for angle in fan_angles(angle, self.count.into(), self.gap_degrees) {
            let thing =
                Thing { angle, ..ctx.sim.spawn_transient(Archetype::new(self.missile, Role::Projectile), here) };
            let hazard = ctx.moving_hazard(ctx.hitbox(angle), angle, self.speed);
            ctx.hazards.all.push(Hazard { projectile: Some(thing), owner: None, ..hazard });
        }
        ctx.spawn_effects(spots);
        None
    }
}
