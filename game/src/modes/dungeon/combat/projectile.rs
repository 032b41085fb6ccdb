//! A hero's projectile and its flight. An enemy's projectile is a moving `Hazard`.

use protocol::{Angle, Archetype, PIXEL, Point, Role, Shape, Terrain, Thing, ThingId};

use super::attack::HeroAttack;
use crate::content::Splash;
use crate::modes::dungeon::world::{SimContext, digest_fields};

/// How far a projectile can cut through a wall's corner, in world units, so that it can hit whatever the hero can see.
const WALL_TOLERANCE: i32 = 4 * PIXEL;

/// What the projectiles of one volley have in common.
#[derive(Clone, Copy)]
pub(super) struct Volley<'a> {
    pub art: &'a str,
    pub attack: HeroAttack,
    /// The lane that each projectile flies down, which gives its range and its radius.
    pub lane: Shape,
    /// The speed, in world units per tick.
    pub speed: i32,
    pub pierces: bool,
    pub splash: Option<&'a Splash>,
    /// Whether the volley comes from a passive stat (Wave) rather than from the move itself. Both can fire on one tick.
    pub is_passive: bool,
}

/// Identifies a volley among one hero's volleys. It is unique because a hero begins at most one move per server tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct VolleyId {
    fired_at: u32,
    is_passive: bool,
}

/// The area damage where a projectile stops.
#[derive(Debug)]
pub(super) struct Blast {
    pub radius: i32,
    pub art: String,
}

#[derive(Debug)]
pub(crate) struct Projectile {
    pub thing: Thing,
    pub(super) attack: HeroAttack,
    pub(super) volley: VolleyId,
    pub(super) pierces: bool,
    pub(super) splash: Option<Blast>,
    /// The targets already hit by this projectile or by another of the same volley.
    pub(super) already_hit: Vec<ThingId>,
    speed: i32,
    radius: i32,
    /// The distance still to fly, in world units.
    range_left: i32,
}

digest_fields!(VolleyId { fired_at, is_passive });
digest_fields!(Blast { radius } except { art });
digest_fields!(Projectile { thing, attack, volley, pierces, splash, already_hit, speed, radius, range_left });

impl Projectile {
    pub(super) fn new(volley: Volley, from: Point, angle: Angle, sim: &mut SimContext) -> Self {
        let (range_left, radius) =
            if let Shape::Lane { length, radius } = volley.lane { (length, radius) } else { (0, 0) };
        Self {
            thing: Thing { angle, ..sim.spawn_transient(Archetype::new(volley.art, Role::Projectile), from) },
            attack: volley.attack,
            volley: VolleyId { fired_at: sim.now, is_passive: volley.is_passive },
            pierces: volley.pierces,
            splash: volley.splash.map(|splash| Blast { radius: splash.radius.0, art: splash.effect.clone() }),
            already_hit: Vec::new(),
            speed: volley.speed,
            radius,
            range_left,
        }
    }

    /// Returns the area that the projectile will cross on its next tick.
    pub(super) fn next_sweep(&self) -> Shape {
        Shape::Lane { length: self.next_step(), radius: self.radius }
    }

    /// Flies for one tick. The projectile stops at a wall, or at `first_target` unless it pierces.
    pub(super) fn fly(&mut self, first_target: Option<Point>, terrain: &Terrain) {
        let step = self.next_step();
        let to = self.thing.position + self.thing.angle.vector(step);
        let is_wall = |at: Point| terrain.kind(at.tile()).wall;
        if let Some(target) = first_target
            && !self.pierces
        {
            self.thing.position = target;
            self.range_left = 0;
        } else if is_wall(to) && is_wall(to + self.thing.angle.vector(WALL_TOLERANCE)) {
            self.range_left = 0;
        } else {
            self.thing.position = to;
            self.range_left -= step;
        }
    }

    pub(super) fn has_stopped(&self) -> bool {
        self.range_left <= 0
    }

    fn next_step(&self) -> i32 {
        self.speed.min(self.range_left)
    }
}
