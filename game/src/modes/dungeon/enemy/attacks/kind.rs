//! `EnemyAttack`: what each kind of attack implements, and the helpers that the kinds share.

use protocol::{Angle, PIXEL, Point, Shape, TILE, TileKind};

use crate::content::{AttackDef, Speed};
use crate::modes::dungeon::enemy::context::{AiAction, AiContext, Perception};
use crate::modes::dungeon::enemy::{AiState, Enemy};
use crate::modes::dungeon::level::hazards::{Hazard, Hazards};
use crate::modes::dungeon::level::telegraphs::Telegraph;
use crate::modes::dungeon::level::visual_effects::{Fx, VisualEffects};
use crate::modes::dungeon::world::SimContext;

/// How long the attack pose is held.
const FOLLOW_THROUGH_TICKS: u32 = 8;
/// How far neighbouring circles overlap, in world units.
const CIRCLE_OVERLAP: i32 = 2 * PIXEL;
/// With more circles than this, the ring around the target widens to fit them.
const TIGHT_RING_CIRCLES: i32 = 5;
/// The spacing of the points at which a lane is tested for obstacles, in world units.
const LANE_PROBE_STEP: i32 = TILE / 2;

/// One kind of attack. The defaults suit an attack that hits its shape where the enemy stands.
pub(super) trait EnemyAttack {
    /// Returns whether the attack would do anything now. The target is known to be in range.
    fn is_useful(&self, _attack: &AttackDef, _enemy: &Enemy, _perception: &Perception) -> bool {
        true
    }

    /// Returns whether the enemy attacks with its body. A boss winds up any other attack in its casting pose.
    fn is_melee(&self) -> bool {
        false
    }

    /// Acts just before the wind-up, and so before the attack is aimed.
    fn prepare(&self, _ctx: &mut AttackContext) {}

    /// Returns the time from the start of the attack until `execute`.
    fn windup_ticks(&self, attack: &AttackDef) -> u32 {
        attack.windup.0
    }

    /// Returns the spots at which the attack will land.
    fn target_spots(&self, ctx: &AttackContext, _aim: Aim) -> Vec<Point> {
        vec![ctx.here()]
    }

    /// Shows where the attack will hurt, for the length of the wind-up.
    fn telegraph(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) {
        for &spot in spots {
            ctx.add_telegraph(ctx.hitbox(angle), spot, angle);
        }
    }

    /// Performs the attack at the end of its wind-up. The caller has already set the enemy's attack pose and
    /// `Recovering` state, which this may override.
    fn execute(&self, ctx: &mut AttackContext, angle: Angle, spots: &[Point]) -> Option<AiAction>;
}

/// An attack's aim, fixed when its wind-up begins: the angle to the target, and a random start angle for ring patterns.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    /// The direction of the target.
    pub angle: Angle,
    /// A random direction, for the first of a ring of spots.
    pub ring_start: Angle,
}

impl Aim {
    /// Returns `count` directions, evenly spaced around a circle.
    pub fn ring(self, count: i32) -> impl Iterator<Item = Angle> {
        (0..count).map(move |nth| self.ring_start.turned(nth * 256 / count))
    }
}

/// The context for one enemy's attack on one tick.
pub(super) struct AttackContext<'a> {
    pub enemy: &'a mut Enemy,
    pub attack: &'a AttackDef,
    pub perception: &'a Perception<'a>,
    pub hazards: &'a mut Hazards,
    pub visuals: &'a mut VisualEffects,
    pub sim: &'a mut SimContext,
}

impl<'a> AttackContext<'a> {
    pub fn new(ai: &'a mut AiContext, attack: &'a AttackDef) -> Self {
        let AiContext { enemy, perception, hazards, visuals, sim } = ai;
        Self { enemy, attack, perception, hazards, visuals, sim }
    }

    pub fn here(&self) -> Point {
        self.enemy.thing.position
    }

    /// Returns the area that the attack covers. A lane ends at the first wall.
    pub fn hitbox(&self, angle: Angle) -> Shape {
        self.hitbox_until(angle, |tile| tile.wall)
    }

    /// Returns the area that the attack covers. A lane ends at the first tile for which `is_obstacle` is true.
    pub fn hitbox_until(&self, angle: Angle, is_obstacle: impl Fn(&TileKind) -> bool) -> Shape {
        let shape = self.attack.shape.into();
        let Shape::Lane { length, radius } = shape else { return shape };
        let tile_at = |steps: i32| (self.here() + angle.vector(steps * LANE_PROBE_STEP)).tile();
        let is_clear = |&steps: &i32| !is_obstacle(self.perception.terrain.kind(tile_at(steps)));
        let clear_steps = (1..=length / LANE_PROBE_STEP).take_while(is_clear).count();
        Shape::Lane { length: clear_steps as i32 * LANE_PROBE_STEP, radius }
    }

    /// Returns the distance between the centres of two of the attack's circles that just overlap.
    pub fn circle_spacing(&self) -> i32 {
        if let Shape::Circle { radius } = self.attack.shape.into() { 2 * radius - CIRCLE_OVERLAP } else { 2 * TILE }
    }

    /// Returns the target's position, and up to `count - 1` spots in a ring around it. Spots in walls are left out.
    pub fn spots_around_target(&self, aim: Aim, count: i32) -> Vec<Point> {
        let target = self.perception.target;
        let radius = self.circle_spacing() * count.max(TIGHT_RING_CIRCLES) / TIGHT_RING_CIRCLES;
        let ring = aim.ring(count - 1).map(|direction| target + direction.vector(radius));
        [target].into_iter().chain(ring.filter(|spot| !self.perception.terrain.kind(spot.tile()).wall)).collect()
    }

    /// Shows a telegraph for the length of the wind-up.
    pub fn add_telegraph(&mut self, shape: Shape, origin: Point, angle: Angle) {
        self.add_telegraph_for(self.attack.windup.0, shape, origin, angle);
    }

    pub fn add_telegraph_for(&mut self, ticks: u32, shape: Shape, origin: Point, angle: Angle) {
        let owner = Some(self.enemy.thing.id);
        self.hazards.telegraphs.add(Telegraph { shape, origin, angle, ticks, owner }, self.sim);
    }

    /// Creates a hazard with the attack's damage that is active on this tick only. The enemy owns it.
    pub fn hazard(&self, shape: Shape, at: Point, angle: Angle) -> Hazard {
        let Enemy { attack: damage, elite, kind, thing, .. } = &*self.enemy;
        let damage = damage * i32::from(self.attack.power) / 100;
        let inflicts = elite.as_ref().and_then(|elite| elite.inflicts).or(self.attack.inflicts);
        let hazard = Hazard::stationary(shape, at, self.sim.now, damage, &kind.name);
        Hazard { angle, inflicts, owner: Some(thing.id), ..hazard }
    }

    /// Creates a round hazard that travels from the enemy to the end of `lane`.
    pub fn moving_hazard(&self, lane: Shape, angle: Angle, speed: Speed) -> Hazard {
        let (length, radius) = if let Shape::Lane { length, radius } = lane { (length, radius) } else { (0, 0) };
        let speed = i32::from(speed.0).max(1);
        let last_tick = self.sim.now + (length / speed) as u32;
        Hazard { speed, last_tick, ..self.hazard(Shape::Circle { radius }, self.here(), angle) }
    }

    /// Hits the attack's shape at each of `spots`. The enemy does not own the hazards, so it takes no Thorns damage and
    /// its death does not cancel them.
    pub fn blast(&mut self, spots: &[Point], angle: Angle) {
        for &spot in spots {
            self.hazards.all.push(Hazard { owner: None, ..self.hazard(self.hitbox(angle), spot, angle) });
        }
    }

    /// Shows the attack's effect at each of `spots`, and plays its sound at the first.
    pub fn spawn_effects(&mut self, spots: &[Point]) {
        let mut fx = Fx { art: self.attack.effect.as_deref(), sound: self.attack.sound.as_deref() };
        for &spot in spots {
            if fx.art.or(fx.sound).is_some() {
                self.visuals.spawn_effect(fx, spot, self.sim);
            }
            fx.sound = None;
        }
    }

    /// Starts the attack's cooldown. If `is_exhausted`, the enemy stands still for all of it unless it is staggered,
    /// which gives heroes time to hit back. Otherwise it moves again after `FOLLOW_THROUGH_TICKS`.
    pub fn begin_recovery(&mut self, is_exhausted: bool) {
        let recovery_ticks = self.attack.recovery.0 * 100 / self.enemy.speed_percent();
        let still_ticks = if is_exhausted { recovery_ticks } else { FOLLOW_THROUGH_TICKS };
        self.enemy.attack_ready_at = self.sim.now + recovery_ticks;
        self.enemy.state = AiState::Recovering { until: self.sim.now + still_ticks };
    }
}
