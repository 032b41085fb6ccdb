//! A hero's projectile and its flight. An enemy's projectile is a moving `Hazard`.

use protocol::{Angle, Archetype, PIXEL, Point, Role, Shape, TILE, Terrain, Thing, ThingId};

use super::attack::HeroAttack;
use crate::content::Splash;
use crate::core::digest::StateHasher;
use crate::modes::dungeon::world::{Digest, SimContext, digest_fields};

/// How far a projectile can cut through a wall's corner, in world units, so that it can hit whatever the hero can see.
const WALL_TOLERANCE: i32 = 4 * PIXEL;
/// The most that a seeking projectile turns on one tick, in 256ths of a turn.
const SEEK_TURN: i32 = 9;
/// A seeking projectile ignores a target that is more than this off its course, in 256ths of a turn.
const MAX_SEEK_ANGLE: i32 = 72;
/// How far a returning projectile flies after its hero before it drops, in world units.
const RETURN_RANGE: i32 = 10 * TILE;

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
    pub seeks: bool,
    pub returns: bool,
    /// The volley's number among its hero's volleys.
    pub number: u32,
}

/// The part of its path that a projectile is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flight {
    OneWay,
    /// The projectile will fly back to the hero from where it stops.
    Outward,
    Homeward,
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
    pub(super) volley: u32,
    pub(super) seeks: bool,
    flight: Flight,
    pub(super) pierces: bool,
    pub(super) splash: Option<Blast>,
    /// The targets already hit by this projectile or by another of the same volley.
    pub(super) already_hit: Vec<ThingId>,
    speed: i32,
    radius: i32,
    /// The distance still to fly, in world units.
    range_left: i32,
}

digest_fields!(Blast { radius } except { art });
digest_fields!(Projectile {
    thing,
    attack,
    volley,
    seeks,
    pierces,
    splash,
    already_hit,
    speed,
    radius,
    range_left,
    flight
});

impl Digest for Flight {
    fn add_to(&self, hasher: &mut StateHasher) {
        hasher.number(*self as u8);
    }
}

impl Projectile {
    pub(super) fn new(volley: Volley, from: Point, angle: Angle, sim: &mut SimContext) -> Self {
        let (range_left, radius) =
            if let Shape::Lane { length, radius } = volley.lane { (length, radius) } else { (0, 0) };
        Self {
            thing: Thing { angle, ..sim.spawn_transient(Archetype::new(volley.art, Role::Projectile), from) },
            attack: volley.attack,
            volley: volley.number,
            seeks: volley.seeks,
            flight: if volley.returns { Flight::Outward } else { Flight::OneWay },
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
        let is_wall = |at: Point| self.flight != Flight::Homeward && terrain.kind(at.tile()).wall;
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

    /// Turns a little towards `target`, unless that is behind the projectile.
    pub(super) fn steer_towards(&mut self, target: Point) {
        let turn = i32::from(self.thing.position.angle_to(target).0.wrapping_sub(self.thing.angle.0).cast_signed());
        if turn.abs() <= MAX_SEEK_ANGLE {
            self.thing.angle = self.thing.angle.turned(turn.clamp(-SEEK_TURN, SEEK_TURN));
        }
    }

    /// Sends a returning projectile that has stopped back towards `hero`, and keeps it on that course.
    pub(super) fn update_return(&mut self, hero: Point) {
        if self.flight == Flight::Outward && self.has_stopped() {
            self.flight = Flight::Homeward;
            self.pierces = true;
            self.seeks = false;
            self.splash = None;
            self.already_hit.clear();
            self.range_left = RETURN_RANGE;
        }
        if self.flight == Flight::Homeward {
            self.thing.angle = self.thing.position.angle_to(hero);
            if self.thing.position.within(hero, self.speed) {
                self.range_left = 0;
            }
        }
    }

    pub(super) fn has_stopped(&self) -> bool {
        self.range_left <= 0
    }

    fn next_step(&self) -> i32 {
        self.speed.min(self.range_left)
    }
}
