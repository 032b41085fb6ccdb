//! Hazards: the hitboxes with which enemies and traps damage heroes, such as melee hits, projectiles and charges.

use protocol::{Angle, Point, Shape, Thing, ThingId};

use super::telegraphs::{Telegraph, Telegraphs};
use super::visual_effects::{Fx, VisualEffects};
use crate::content::{EnemyScaling, StatusKind};
use crate::mode::MAX_REWIND_TICKS;
use crate::modes::dungeon::world::{SimContext, digest_fields};

/// The dungeon's own hazards hurt enemies this many times as much as heroes, so that luring one in is worth the trouble.
const ENEMY_DAMAGE_FACTOR: i32 = 2;

/// A hitbox that damages heroes. Its position is a function of the tick, so each hero can be tested at its own client
/// tick.
#[derive(Clone, Debug)]
pub(crate) struct Hazard {
    pub shape: Shape,
    pub origin: Point,
    pub angle: Angle,
    pub speed: i32,
    pub first_tick: u32,
    pub last_tick: u32,
    pub damage: i32,
    /// The damage to enemies on the first tick. It is 0 for an enemy's own attack.
    pub enemy_damage: i32,
    pub inflicts: Option<StatusKind>,
    /// The name shown as the cause of death if the hazard kills a hero.
    pub killer: String,
    /// The enemy whose death or stun cancels the hazard. A hero's Thorns stat deals its damage back to this enemy.
    pub owner: Option<ThingId>,
    /// The projectile to draw, if the hazard is one. A projectile stops at the first hero that it hits.
    pub projectile: Option<Thing>,
    /// A bit for each seat that the hazard has already hit.
    pub hit_seats: u8,
}

digest_fields!(Hazard {
    shape, origin, angle, speed, first_tick, last_tick, damage, enemy_damage, inflicts, owner, projectile, hit_seats,
} except { killer });

impl Hazard {
    /// Creates a hazard that does not move and is active for one tick.
    pub fn stationary(shape: Shape, origin: Point, tick: u32, damage: i32, killer: &str) -> Self {
        Self {
            shape,
            origin,
            angle: Angle::EAST,
            speed: 0,
            first_tick: tick,
            last_tick: tick,
            damage,
            enemy_damage: 0,
            inflicts: None,
            killer: killer.into(),
            owner: None,
            projectile: None,
            hit_seats: 0,
        }
    }

    /// Creates a round hazard of the dungeon itself, which hurts enemies too. `atk` is its damage before scaling.
    pub fn environmental(radius: i32, at: Point, tick: u32, atk: u16, name: &str, scaling: EnemyScaling) -> Self {
        let scale = |percent: u16| i32::from(atk) * i32::from(percent) / 100;
        Self {
            enemy_damage: ENEMY_DAMAGE_FACTOR * scale(scaling.health),
            ..Self::stationary(Shape::Circle { radius }, at, tick, scale(scaling.attack), name)
        }
    }

    pub fn is_active(&self, tick: u32) -> bool {
        (self.first_tick..=self.last_tick).contains(&tick)
    }

    pub fn position(&self, tick: u32) -> Point {
        self.origin + self.angle.vector(self.speed * tick.saturating_sub(self.first_tick) as i32)
    }
}

/// The hazards of one level, and the telegraphs that warn of them.
#[derive(Debug, Default)]
pub(crate) struct Hazards {
    /// Every hazard, including those scheduled for a later tick and those kept after their end for lagging heroes.
    pub all: Vec<Hazard>,
    pub telegraphs: Telegraphs,
}

digest_fields!(Hazards { all, telegraphs });

impl Hazards {
    /// Adds a hazard for a later tick, which plays `fx` when it lands, and telegraphs it from now on. It cannot be
    /// cancelled.
    pub fn schedule(&mut self, hazard: Hazard, fx: Fx, visuals: &mut VisualEffects, sim: &mut SimContext) {
        let Hazard { shape, origin, angle, first_tick, .. } = hazard;
        self.telegraphs.add(Telegraph { shape, origin, angle, ticks: first_tick - sim.now, owner: None }, sim);
        visuals.schedule(fx, origin, first_tick, sim);
        self.all.push(hazard);
    }

    /// Removes the telegraphs of `owner`, and ends its hazards.
    pub fn cancel(&mut self, owner: ThingId, now: u32) {
        self.telegraphs.cancel(owner);
        for hazard in self.all.iter_mut().filter(|hazard| hazard.owner == Some(owner)) {
            hazard.last_tick = hazard.last_tick.min(now);
        }
    }

    /// Removes the telegraphs and hazards that have ended. A hazard is kept for as long as a lagging hero could still
    /// be tested against it.
    pub fn expire(&mut self, now: u32) {
        self.telegraphs.expire(now);
        self.all.retain(|hazard| now <= hazard.last_tick + u32::from(MAX_REWIND_TICKS) + 1);
    }

    pub fn things(&self, now: u32) -> impl Iterator<Item = Thing> {
        let flying = self.all.iter().filter(move |hazard| now <= hazard.last_tick);
        let projectiles =
            flying.filter_map(move |hazard| Some(Thing { position: hazard.position(now), ..hazard.projectile? }));
        self.telegraphs.things().chain(projectiles)
    }
}
