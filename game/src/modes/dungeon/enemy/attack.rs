//! One enemy attack: its wind-up and telegraph, its execution, and the recovery after it.

use protocol::{Angle, Archetype, PIXEL, Point, Pose, Role, Shape, TILE, Thing, move_and_slide};

use super::ai::Perception;
use super::{AiState, Enemy};
use crate::content::{AttackDef, AttackKind, Stance, fan_angles};
use crate::core::entities::set_pose;
use crate::modes::dungeon::level::hazards::{Hazard, Hazards};
use crate::modes::dungeon::setup::SimContext;

/// How long the attack pose is held.
const FOLLOW_THROUGH_TICKS: u32 = 8;
pub(crate) const LEAP_TICKS: u32 = 9;
/// The maximum number of projectiles that each get a lane telegraph. More lanes would hide the floor, so a larger
/// volley gets one cone, or a circle if it flies in all directions.
const MAX_TELEGRAPH_LANES: u8 = 3;

/// An enemy's action that the level must apply, because it affects other enemies or is announced to players.
pub(crate) enum AiAction {
    Summon { enemy_id: String, spots: Vec<Point> },
    Heal { shape: Shape, percent: u8 },
    Announce(String),
}

/// Returns whether a healer at `healer` would heal `other`. Healers do not heal bosses or other healers, so that a
/// fight always ends.
pub(crate) fn is_heal_target(other: &Enemy, healer: Point, shape: Shape) -> bool {
    let heals = other.kind.attacks.iter().any(|attack| matches!(attack.deed, AttackKind::Mend { .. }));
    (1..other.max_health).contains(&other.health)
        && !(heals || other.kind.is_boss())
        && shape.touches(healer, Angle::EAST, other.thing.position, 0)
}

pub(crate) struct AttackContext<'a> {
    pub enemy: &'a mut Enemy,
    pub attack: &'a AttackDef,
    pub perception: &'a Perception<'a>,
    pub hazards: &'a mut Hazards,
    pub sim: &'a mut SimContext,
}

impl AttackContext<'_> {
    /// Starts the attack's wind-up, and shows its telegraphs.
    pub fn wind_up(mut self) {
        let (here, now, windup) = (self.enemy.thing.position, self.sim.now, self.attack.windup.0);
        let angle = here.angle_to(self.perception.target);
        let spots = self.target_spots(angle);
        let (telegraphs, ticks): (Vec<_>, _) = match self.attack.deed {
            AttackKind::Summon { .. } | AttackKind::Mend { .. } => (Vec::new(), windup),
            // A charging enemy's hitbox is a circle, which extends past both ends of its lane.
            AttackKind::Charge { .. } if let Shape::Lane { length, radius } = self.hitbox(angle) => (
                vec![(Shape::Lane { length: length + 2 * radius, radius }, here - angle.vector(radius), angle)],
                windup,
            ),
            AttackKind::Shoot { count, degrees, .. }
                if count > MAX_TELEGRAPH_LANES && u32::from(count) * u32::from(degrees) < 180 =>
            {
                let (radius, spread) =
                    (self.attack.shape.length(), u32::from(count / 2) * u32::from(degrees) * 256 / 360);
                (vec![(Shape::Cone { radius, spread: spread as u8 + 4 }, here, angle)], windup)
            }
            AttackKind::Shoot { count, .. } if count > MAX_TELEGRAPH_LANES => {
                (vec![(Shape::Circle { radius: self.enemy.kind.radius.0 + TILE }, here, angle)], windup)
            }
            AttackKind::Shoot { count, degrees, .. } => (
                fan_angles(angle, count.into(), degrees).map(|angle| (self.hitbox(angle), here, angle)).collect(),
                windup,
            ),
            AttackKind::Leap => (vec![(self.hitbox(angle), spots[0], angle)], windup + LEAP_TICKS),
            _ => (spots.iter().map(|&spot| (self.hitbox(angle), spot, angle)).collect(), windup),
        };
        for (shape, at, angle) in telegraphs {
            self.hazards.add_telegraph(Some(self.enemy.thing.id), shape, at, angle, ticks, self.sim);
        }
        let is_melee = matches!(self.attack.deed, AttackKind::Swing | AttackKind::Charge { .. } | AttackKind::Leap);
        let pose = if self.enemy.kind.is_boss() && !is_melee { Pose::Ability } else { Pose::Windup };
        (self.enemy.state, self.enemy.thing.angle) =
            (AiState::WindingUp { until: now + windup, angle, spots }, angle.snapped());
        (self.enemy.thing.pose, self.enemy.thing.pose_tick) = (pose, now);
    }

    /// Executes the attack at the end of its wind-up.
    pub fn execute(mut self, angle: Angle, spots: &[Point]) -> Option<AiAction> {
        let (now, here, attack) = (self.sim.now, self.enemy.thing.position, self.attack);
        set_pose(&mut self.enemy.thing, Pose::Attack, now);
        self.begin_recovery(self.enemy.kind.stance == Stance::Shield);
        match &attack.deed {
            AttackKind::Leap => {
                self.enemy.state = AiState::Leaping { until: now + LEAP_TICKS, to: spots[0] };
                set_pose(&mut self.enemy.thing, Pose::Skill, now);
                return None;
            }
            AttackKind::Swing => self.hazards.active.push(self.stationary_hazard(here, angle)),
            AttackKind::Charge { speed } => {
                let charge = self.moving_hazard(angle, speed.0);
                self.enemy.state = AiState::Charging { until: charge.ticks.1, angle, speed: charge.speed };
                self.hazards.active.push(charge);
                if self.enemy.kind.is_boss() {
                    set_pose(&mut self.enemy.thing, Pose::Skill, now);
                }
            }
            AttackKind::Shoot { missile: projectile, speed, count, degrees } => {
                for angle in fan_angles(angle, (*count).into(), *degrees) {
                    let projectile = Some(Thing {
                        angle,
                        ..self.sim.spawn_transient(Archetype::new(projectile, Role::Projectile), here)
                    });
                    self.hazards.active.push(Hazard { projectile, owner: None, ..self.moving_hazard(angle, speed.0) });
                }
            }
            AttackKind::Curse { .. } | AttackKind::Burst => {
                for &spot in spots {
                    self.hazards.active.push(Hazard { owner: None, ..self.stationary_hazard(spot, angle) });
                }
            }
            AttackKind::Summon { .. } | AttackKind::Mend { .. } => {}
        }
        self.spawn_effects(spots);
        match &attack.deed {
            AttackKind::Summon { enemy, .. } => {
                return Some(AiAction::Summon { enemy_id: enemy.clone(), spots: spots.to_vec() });
            }
            AttackKind::Mend { percent } => {
                return Some(AiAction::Heal { shape: attack.shape.into(), percent: *percent });
            }
            AttackKind::Burst => self.enemy.health = 0,
            _ => {}
        }
        None
    }

    /// Lands a leap at `at`, and spawns its hazard.
    pub fn end_leap(mut self, at: Point) {
        self.enemy.thing.position = at;
        self.hazards.active.push(self.stationary_hazard(at, self.enemy.thing.angle));
        self.spawn_effects(&[at]);
        self.begin_recovery(true);
        set_pose(&mut self.enemy.thing, Pose::Attack, self.sim.now);
    }

    pub fn end_charge(mut self) {
        self.begin_recovery(true);
        set_pose(&mut self.enemy.thing, Pose::Idle, self.sim.now);
    }

    /// Starts the attack's cooldown. An exhausted enemy stands still for all of it, which is the opening to hit it. Any
    /// other moves again after the follow-through.
    fn begin_recovery(&mut self, is_exhausted: bool) {
        let (now, recovery_ticks) = (self.sim.now, self.attack.recovery.0 * 100 / self.enemy.speed_percent());
        self.enemy.attack_ready_at = now + recovery_ticks;
        self.enemy.state =
            AiState::Recovering { until: now + if is_exhausted { recovery_ticks } else { FOLLOW_THROUGH_TICKS } };
    }

    /// Returns the positions at which the attack will land.
    fn target_spots(&mut self, angle: Angle) -> Vec<Point> {
        let (here, &Perception { target, terrain, .. }) = (self.enemy.thing.position, self.perception);
        let gap = match self.attack.shape.into() {
            Shape::Circle { radius } => 2 * radius - 2 * PIXEL,
            _ => 2 * TILE,
        };
        let first = Angle(self.sim.ai_rng.below(256) as u8);
        let directions = |count: i32| (0..count).map(move |nth| first.turned(nth * 256 / count));
        let is_open = |spot: &Point| !terrain.kind(spot.tile()).wall;
        match self.attack.deed {
            AttackKind::Curse { circles, line: true } => {
                (1..=i32::from(circles)).map(|nth| here + angle.vector(nth * gap)).take_while(is_open).collect()
            }
            AttackKind::Curse { circles, line: false } => {
                let radius = gap * i32::from(circles).max(5) / 5;
                let ring = directions(i32::from(circles) - 1).map(|direction| target + direction.vector(radius));
                [target].into_iter().chain(ring.filter(is_open)).collect()
            }
            AttackKind::Leap => vec![target],
            AttackKind::Summon { count, .. } => {
                let summoned =
                    self.perception.allies().filter(|other| other.summoner == Some(self.enemy.thing.id)).count();
                let step_out = |direction: Angle| {
                    (0..3).fold(here, |at, _| move_and_slide(terrain, at, direction.vector(TILE / 2)))
                };
                directions(i32::from(count) - summoned as i32).map(step_out).collect()
            }
            _ => vec![here],
        }
    }

    /// Returns the area that the attack covers. A lane ends at the first tile that stops the projectile or the charge.
    fn hitbox(&self, angle: Angle) -> Shape {
        const PROBE_STEP: i32 = TILE / 2;
        let shape = self.attack.shape.into();
        let Shape::Lane { length, radius } = shape else { return shape };
        let flies = !matches!(self.attack.deed, AttackKind::Charge { .. });
        let is_clear = |steps: &i32| {
            let kind =
                self.perception.terrain.kind((self.enemy.thing.position + angle.vector(steps * PROBE_STEP)).tile());
            !kind.wall && (flies || !kind.solid)
        };
        Shape::Lane { length: (1..=length / PROBE_STEP).take_while(is_clear).count() as i32 * PROBE_STEP, radius }
    }

    fn stationary_hazard(&self, at: Point, angle: Angle) -> Hazard {
        let Enemy { attack: damage, elite, kind, thing, .. } = &*self.enemy;
        let damage = damage * i32::from(self.attack.power) / 100;
        let inflicts = elite.as_ref().and_then(|elite| elite.inflicts).or(self.attack.inflicts);
        let hazard = Hazard::stationary(self.hitbox(angle), at, self.sim.now, damage, &kind.name);
        Hazard { angle, inflicts, owner: Some(thing.id), ..hazard }
    }

    /// Creates a hazard that travels along the attack's lane, for a projectile or a charge.
    fn moving_hazard(&self, angle: Angle, speed: u8) -> Hazard {
        let hazard = self.stationary_hazard(self.enemy.thing.position, angle);
        let (length, radius) =
            if let Shape::Lane { length, radius } = hazard.shape { (length, radius) } else { (0, 0) };
        let (speed, now) = (i32::from(speed).max(1), self.sim.now);
        Hazard { shape: Shape::Circle { radius }, speed, ticks: (now, now + (length / speed) as u32), ..hazard }
    }

    fn spawn_effects(&mut self, spots: &[Point]) {
        let (effect, mut sound) = (self.attack.effect.as_deref(), self.attack.sound.as_deref());
        for &spot in spots {
            if effect.or(sound).is_some() {
                self.hazards.spawn_effect(effect.unwrap_or_default(), sound.take().unwrap_or_default(), spot, self.sim);
            }
        }
    }
}
