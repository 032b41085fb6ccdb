//! One enemy attack: its wind-up and telegraph, its execution, and the recovery after it.

use protocol::{Angle, Figure, PIXEL, Point, Pose, Role, Shape, TILE, Thing, slide};

use super::behaviour::Senses;
use super::danger::{Dangers, Hazard};
use super::enemy::{Doing, Enemy};
use super::rules::Stage;
use crate::cast::hold_pose;
use crate::content::{Attack, Deed, Stance, fan};

/// How long the attack pose is held.
const FOLLOW_THROUGH: u32 = 8;
pub(super) const LEAP_TICKS: u32 = 9;
/// The maximum number of projectiles that each get a lane telegraph. More lanes would hide the floor, so a larger
/// volley gets one cone, or a circle if it flies in all directions.
const MOST_LANES: u8 = 3;

/// An enemy's action that the level must apply, because it affects other enemies or is announced to players.
pub(super) enum Aid {
    Summon { species: String, spots: Vec<Point> },
    Mend { shape: Shape, percent: u8 },
    Cry(String),
}

/// Returns whether a healer at `healer` would heal `other`. Healers do not heal bosses or other healers, so that a
/// fight always ends.
pub(super) fn is_patient(other: &Enemy, healer: Point, shape: Shape) -> bool {
    let heals = other.species.attacks.iter().any(|attack| matches!(attack.deed, Deed::Mend { .. }));
    (1..other.most_health).contains(&other.health)
        && !(heals || other.species.is_boss())
        && shape.touches(healer, Angle::EAST, other.thing.position, 0)
}

pub(super) struct Assault<'a> {
    pub enemy: &'a mut Enemy,
    pub attack: &'a Attack,
    pub senses: &'a Senses<'a>,
    pub dangers: &'a mut Dangers,
    pub stage: &'a mut Stage,
}

impl Assault<'_> {
    /// Starts the attack's wind-up, and shows its telegraphs.
    pub fn wind_up(mut self) {
        let (here, now, windup) = (self.enemy.thing.position, self.stage.now, self.attack.windup.0);
        let angle = here.angle_to(self.senses.prey);
        let spots = self.spots(angle);
        let (marks, ticks): (Vec<_>, _) = match self.attack.deed {
            Deed::Summon { .. } | Deed::Mend { .. } => (Vec::new(), windup),
            // A charging enemy's hitbox is a circle, which extends past both ends of its lane.
            Deed::Charge { .. } if let Shape::Lane { length, radius } = self.reach(angle) => {
                (vec![(Shape::Lane { length: length + 2 * radius, radius }, here - angle.times(radius), angle)], windup)
            }
            Deed::Shoot { count, degrees, .. } if count > MOST_LANES && u32::from(count) * u32::from(degrees) < 180 => {
                let (radius, spread) =
                    (self.attack.shape.length(), u32::from(count / 2) * u32::from(degrees) * 256 / 360);
                (vec![(Shape::Cone { radius, spread: spread as u8 + 4 }, here, angle)], windup)
            }
            Deed::Shoot { count, .. } if count > MOST_LANES => {
                (vec![(Shape::Circle { radius: self.enemy.species.radius.0 + TILE }, here, angle)], windup)
            }
            Deed::Shoot { count, degrees, .. } => {
                (fan(angle, count.into(), degrees).map(|angle| (self.reach(angle), here, angle)).collect(), windup)
            }
            Deed::Leap => (vec![(self.reach(angle), spots[0], angle)], windup + LEAP_TICKS),
            _ => (spots.iter().map(|&spot| (self.reach(angle), spot, angle)).collect(), windup),
        };
        for (shape, at, angle) in marks {
            self.dangers.warn(Some(self.enemy.thing.id), shape, at, angle, ticks, self.stage);
        }
        let is_bodily = matches!(self.attack.deed, Deed::Swing | Deed::Charge { .. } | Deed::Leap);
        let pose = if self.enemy.species.is_boss() && !is_bodily { Pose::Ability } else { Pose::Windup };
        (self.enemy.doing, self.enemy.thing.angle) =
            (Doing::WindingUp { until: now + windup, angle, spots }, angle.snapped());
        (self.enemy.thing.pose, self.enemy.thing.since) = (pose, now);
    }

    /// Executes the attack at the end of its wind-up.
    pub fn strike(mut self, angle: Angle, spots: &[Point]) -> Option<Aid> {
        let (now, here, attack) = (self.stage.now, self.enemy.thing.position, self.attack);
        hold_pose(&mut self.enemy.thing, Pose::Attack, now);
        self.recover(self.enemy.species.stance == Stance::Shield);
        match &attack.deed {
            Deed::Leap => {
                self.enemy.doing = Doing::Leaping { until: now + LEAP_TICKS, to: spots[0] };
                hold_pose(&mut self.enemy.thing, Pose::Skill, now);
                return None;
            }
            Deed::Swing => self.dangers.hazards.push(self.blow(here, angle)),
            Deed::Charge { speed } => {
                let charge = self.rush(angle, speed.0);
                self.enemy.doing = Doing::Charging { until: charge.ticks.1, angle, speed: charge.speed };
                self.dangers.hazards.push(charge);
                if self.enemy.species.is_boss() {
                    hold_pose(&mut self.enemy.thing, Pose::Skill, now);
                }
            }
            Deed::Shoot { missile, speed, count, degrees } => {
                for angle in fan(angle, (*count).into(), *degrees) {
                    let missile =
                        Some(Thing { angle, ..self.stage.passing(Figure::new(missile, Role::Missile), here) });
                    self.dangers.hazards.push(Hazard { missile, wielder: None, ..self.rush(angle, speed.0) });
                }
            }
            Deed::Curse { .. } | Deed::Burst => {
                for &spot in spots {
                    self.dangers.hazards.push(Hazard { wielder: None, ..self.blow(spot, angle) });
                }
            }
            Deed::Summon { .. } | Deed::Mend { .. } => {}
        }
        self.show(spots);
        match &attack.deed {
            Deed::Summon { enemy, .. } => return Some(Aid::Summon { species: enemy.clone(), spots: spots.to_vec() }),
            Deed::Mend { percent } => return Some(Aid::Mend { shape: attack.shape.into(), percent: *percent }),
            Deed::Burst => self.enemy.health = 0,
            _ => {}
        }
        None
    }

    /// Lands a leap at `at`, and spawns its hazard.
    pub fn land(mut self, at: Point) {
        self.enemy.thing.position = at;
        self.dangers.hazards.push(self.blow(at, self.enemy.thing.angle));
        self.show(&[at]);
        self.recover(true);
        hold_pose(&mut self.enemy.thing, Pose::Attack, self.stage.now);
    }

    pub fn rest(mut self) {
        self.recover(true);
        hold_pose(&mut self.enemy.thing, Pose::Idle, self.stage.now);
    }

    /// Starts the attack's cooldown. An exhausted enemy stands still for all of it, which is the opening to hit it. Any
    /// other moves again after the follow-through.
    fn recover(&mut self, winded: bool) {
        let (now, rest) = (self.stage.now, self.attack.recovery.0 * 100 / self.enemy.pace());
        self.enemy.ready = now + rest;
        self.enemy.doing = Doing::Recovering { until: now + if winded { rest } else { FOLLOW_THROUGH } };
    }

    /// Returns the positions at which the attack will land.
    fn spots(&mut self, angle: Angle) -> Vec<Point> {
        let (here, &Senses { prey, terrain, .. }) = (self.enemy.thing.position, self.senses);
        let gap = match self.attack.shape.into() {
            Shape::Circle { radius } => 2 * radius - 2 * PIXEL,
            _ => 2 * TILE,
        };
        let first = Angle(self.stage.ai.below(256) as u8);
        let round = |count: i32| (0..count).map(move |nth| first.turned(nth * 256 / count));
        let is_open = |spot: &Point| !terrain.kind(spot.tile()).wall;
        match self.attack.deed {
            Deed::Curse { circles, line: true } => {
                (1..=i32::from(circles)).map(|nth| here + angle.times(nth * gap)).take_while(is_open).collect()
            }
            Deed::Curse { circles, line: false } => {
                let radius = gap * i32::from(circles).max(5) / 5;
                let ring = round(i32::from(circles) - 1).map(|way| prey + way.times(radius));
                [prey].into_iter().chain(ring.filter(is_open)).collect()
            }
            Deed::Leap => vec![prey],
            Deed::Summon { count, .. } => {
                let called = self.senses.kin().filter(|other| other.master == Some(self.enemy.thing.id)).count();
                let step_out = |way: Angle| (0..3).fold(here, |at, _| slide(terrain, at, way.times(TILE / 2)));
                round(i32::from(count) - called as i32).map(step_out).collect()
            }
            _ => vec![here],
        }
    }

    /// Returns the area that the attack covers. A lane ends at the first tile that stops the projectile or the charge.
    fn reach(&self, angle: Angle) -> Shape {
        const STRIDE: i32 = TILE / 2;
        let shape = self.attack.shape.into();
        let Shape::Lane { length, radius } = shape else { return shape };
        let flies = !matches!(self.attack.deed, Deed::Charge { .. });
        let is_clear = |strides: &i32| {
            let kind = self.senses.terrain.kind((self.enemy.thing.position + angle.times(strides * STRIDE)).tile());
            !kind.wall && (flies || !kind.solid)
        };
        Shape::Lane { length: (1..=length / STRIDE).take_while(is_clear).count() as i32 * STRIDE, radius }
    }

    fn blow(&self, at: Point, angle: Angle) -> Hazard {
        let Enemy { force, elite, species, thing, .. } = &*self.enemy;
        let force = force * i32::from(self.attack.power) / 100;
        let inflicts = elite.as_ref().and_then(|elite| elite.inflicts).or(self.attack.inflicts);
        let blow = Hazard::blow(self.reach(angle), at, self.stage.now, force, &species.name);
        Hazard { angle, inflicts, wielder: Some(thing.id), ..blow }
    }

    /// Creates a hazard that travels along the attack's lane, for a projectile or a charge.
    fn rush(&self, angle: Angle, speed: u8) -> Hazard {
        let blow = self.blow(self.enemy.thing.position, angle);
        let (length, radius) = if let Shape::Lane { length, radius } = blow.shape { (length, radius) } else { (0, 0) };
        let (speed, now) = (i32::from(speed).max(1), self.stage.now);
        Hazard { shape: Shape::Circle { radius }, speed, ticks: (now, now + (length / speed) as u32), ..blow }
    }

    fn show(&mut self, spots: &[Point]) {
        let (effect, mut sound) = (self.attack.effect.as_deref(), self.attack.sound.as_deref());
        for &spot in spots {
            if effect.or(sound).is_some() {
                self.dangers.show(effect.unwrap_or_default(), sound.take().unwrap_or_default(), spot, self.stage);
            }
        }
    }
}
