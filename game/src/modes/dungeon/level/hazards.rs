//! Hazards from enemies and traps (melee hits, projectiles and charges), their telegraphs, and visual effects.

use protocol::{Angle, Archetype, Point, Pose, Role, Shape, Thing, ThingId};

use crate::content::{StatusKind, TICK_RATE};
use crate::mode::MAX_REWIND_TICKS;
use crate::modes::dungeon::setup::SimContext;

/// A hitbox that damages heroes. Its position is a function of the tick, so each hero can be tested at its own client
/// tick.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Hazard {
    pub shape: Shape,
    pub origin: Point,
    pub angle: Angle,
    pub speed: i32,
    /// The first and last tick on which the hazard is active.
    pub ticks: (u32, u32),
    pub damage: i32,
    pub inflicts: Option<StatusKind>,
    pub killer: String,
    /// The enemy that takes a hero's Thorns damage, and whose death or stun cancels the hazard.
    pub owner: Option<ThingId>,
    /// The projectile to draw, if the hazard is one. A projectile stops at the first hero that it hits.
    pub projectile: Option<Thing>,
    /// A bit for each seat that the hazard has already hit.
    pub hit_seats: u8,
}

impl Hazard {
    /// Creates a hazard that does not move and is active for one tick.
    pub fn stationary(shape: Shape, origin: Point, tick: u32, damage: i32, killer: &str) -> Self {
        Self {
            shape,
            origin,
            angle: Angle::EAST,
            speed: 0,
            ticks: (tick, tick),
            damage,
            inflicts: None,
            killer: killer.into(),
            owner: None,
            projectile: None,
            hit_seats: 0,
        }
    }

    pub fn position(&self, tick: u32) -> Point {
        self.origin + self.angle.vector(self.speed * tick.saturating_sub(self.ticks.0) as i32)
    }
}

/// A telegraph or a visual effect, shown from `thing.since` until `until`.
#[derive(Debug, Hash)]
struct Telegraph {
    thing: Thing,
    until: u32,
    owner: Option<ThingId>,
}

/// The hazards, telegraphs and visual effects of one level.
#[derive(Debug, Default, Hash)]
pub(crate) struct Hazards {
    pub active: Vec<Hazard>,
    telegraphs: Vec<Telegraph>,
}

impl Hazards {
    pub fn add_telegraph(
        &mut self,
        owner: Option<ThingId>,
        shape: Shape,
        at: Point,
        angle: Angle,
        ticks: u32,
        sim: &mut SimContext,
    ) {
        let archetype = Archetype::new("", Role::Telegraph { shape, ticks: ticks as u16 });
        self.telegraphs.push(Telegraph {
            thing: Thing { angle, ..sim.spawn_transient(archetype, at) },
            until: sim.now + ticks,
            owner,
        });
    }

    /// Spawns a visual effect with a sound. Either `art` or `sound` may be empty.
    pub fn spawn_effect(&mut self, art: &str, sound: &str, at: Point, sim: &mut SimContext) {
        self.spawn_effect_at_tick(sim.now, art, sound, at, sim);
    }

    /// Adds a hazard for a later tick, and telegraphs it from now on. It cannot be cancelled.
    pub fn schedule(&mut self, hazard: Hazard, art: &str, sound: &str, sim: &mut SimContext) {
        self.add_telegraph(None, hazard.shape, hazard.origin, hazard.angle, hazard.ticks.0 - sim.now, sim);
        self.spawn_effect_at_tick(hazard.ticks.0, art, sound, hazard.origin, sim);
        self.active.push(hazard);
    }

    /// Removes the telegraphs of `owner`, and ends its hazards.
    pub fn cancel(&mut self, owner: ThingId, now: u32) {
        self.telegraphs.retain(|telegraph| telegraph.owner != Some(owner));
        for hazard in self.active.iter_mut().filter(|hazard| hazard.owner == Some(owner)) {
            hazard.ticks.1 = hazard.ticks.1.min(now);
        }
    }

    /// Removes what has ended. A hazard is kept for as long as a lagging hero could still be tested against it.
    pub fn expire(&mut self, now: u32) {
        self.telegraphs.retain(|telegraph| now < telegraph.until);
        self.active.retain(|hazard| now <= hazard.ticks.1 + u32::from(MAX_REWIND_TICKS) + 1);
    }

    pub fn things(&self, now: u32) -> impl Iterator<Item = Thing> {
        let flying = self.active.iter().filter(move |hazard| now <= hazard.ticks.1);
        let projectiles =
            flying.filter_map(move |hazard| Some(Thing { position: hazard.position(now), ..hazard.projectile? }));
        self.telegraphs
            .iter()
            .map(|telegraph| telegraph.thing)
            .filter(move |thing| thing.pose_tick <= now)
            .chain(projectiles)
    }

    fn spawn_effect_at_tick(&mut self, pose_tick: u32, art: &str, sound: &str, at: Point, sim: &mut SimContext) {
        let sounds = (!sound.is_empty()).then(|| (Pose::Idle, sound.into())).into_iter().collect();
        let thing =
            Thing { pose_tick, ..sim.spawn_transient(Archetype { sounds, ..Archetype::new(art, Role::Effect) }, at) };
        self.telegraphs.push(Telegraph { thing, until: pose_tick + TICK_RATE, owner: None });
    }
}
