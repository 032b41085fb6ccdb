//! Hazards: the hitboxes with which enemies and traps damage heroes, such as melee hits, projectiles and pools.

use protocol::{Angle, Point, Shape, Thing, ThingId};

use super::telegraphs::{Telegraph, Telegraphs};
use super::visual_effects::{Fx, VisualEffects};
use crate::content::{EnemyScaling, StatusKind};
use crate::core::digest::StateHasher;
use crate::mode::MAX_REWIND_TICKS;
use crate::modes::dungeon::world::{Digest, SimContext, digest_fields};

/// The dungeon's own hazards hurt enemies this many times as much as heroes, so that luring one in is worth the trouble.
const ENEMY_DAMAGE_FACTOR: i32 = 2;
/// The maximum number of pools on a level. It leaves heroes floor to stand on, and bounds the cost of drawing them.
pub(crate) const MAX_POOLS: usize = 12;

/// What a hazard does besides its damage.
#[derive(Clone, Debug)]
pub(crate) enum HazardKind {
    /// It hits each hero once.
    Strike,
    /// It pulls the hero that it hits to within `gap` of its origin.
    Hook { gap: i32 },
    /// It hits a hero again and again. The thing is what players see of it.
    Pool(Thing),
    /// It is a lane that turns within the hazard's shape. There is one step for each tick from `first_tick`.
    Beam(Vec<BeamStep>),
}

/// A beam on one tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BeamStep {
    /// The beam's lane, which ends at the first wall.
    pub shape: Shape,
    /// What players see of the beam. Its angle is the lane's.
    pub thing: Thing,
}

digest_fields!(BeamStep { shape, thing });

impl Digest for HazardKind {
    fn add_to(&self, hasher: &mut StateHasher) {
        match self {
            Self::Strike => 0.add_to(hasher),
            Self::Hook { gap } => gap.add_to(hasher.number(1)),
            Self::Pool(thing) => thing.add_to(hasher.number(2)),
            Self::Beam(steps) => steps.add_to(hasher.number(3)),
        }
    }
}

/// A hitbox that damages heroes. Its position is a function of the tick, so each hero can be tested at its own client
/// tick.
#[derive(Clone, Debug)]
pub(crate) struct Hazard {
    pub kind: HazardKind,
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
    kind, shape, origin, angle, speed, first_tick, last_tick, damage, enemy_damage, inflicts, owner, projectile,
    hit_seats,
} except { killer });

impl Hazard {
    /// Creates a hazard that does not move and is active for one tick.
    pub fn stationary(shape: Shape, origin: Point, tick: u32, damage: i32, killer: &str) -> Self {
        Self {
            kind: HazardKind::Strike,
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

    /// Returns whether the hazard comes within `margin` of `point` on `tick`.
    pub fn touches(&self, tick: u32, point: Point, margin: i32) -> bool {
        let at = self.position(tick);
        self.shape.touches(at, self.angle, point, margin)
            && self.beam_step(tick).is_none_or(|step| step.shape.touches(at, step.thing.angle, point, margin))
    }

    pub fn is_pool(&self) -> bool {
        matches!(self.kind, HazardKind::Pool(_))
    }

    fn beam_step(&self, tick: u32) -> Option<&BeamStep> {
        let HazardKind::Beam(steps) = &self.kind else { return None };
        steps.get(tick.saturating_sub(self.first_tick) as usize)
    }

    /// Returns what players see of the hazard on `tick`, if anything.
    fn thing(&self, tick: u32) -> Option<Thing> {
        match self.kind {
            HazardKind::Strike | HazardKind::Hook { .. } => {
                self.projectile.map(|thing| Thing { position: self.position(tick), ..thing })
            }
            HazardKind::Pool(thing) => Some(thing),
            HazardKind::Beam(_) => self.beam_step(tick).map(|step| step.thing),
        }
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

    /// Adds a pool. If there are then more than [`MAX_POOLS`], the oldest dries up.
    pub fn add_pool(&mut self, pool: Hazard, now: u32) {
        self.all.push(pool);
        let mut newest_first = self.all.iter_mut().rev().filter(|hazard| hazard.is_pool() && now <= hazard.last_tick);
        if let Some(oldest) = newest_first.nth(MAX_POOLS) {
            oldest.last_tick = now.saturating_sub(1);
        }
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
        let live = self.all.iter().filter(move |hazard| now <= hazard.last_tick);
        self.telegraphs.things().chain(live.filter_map(move |hazard| hazard.thing(now)))
    }
}
