//! Hazards from enemies and traps (melee hits, projectiles and charges), their telegraphs, and visual effects.

use protocol::{Angle, Figure, Point, Pose, Role, Shape, Thing, ThingId};

use super::rules::Stage;
use crate::content::{Ailment, TICK_RATE};
use crate::mode::MOST_LAG;

/// A hitbox that damages heroes. Its position is a function of the tick, so each hero can be tested at its own client
/// tick.
#[derive(Clone, Debug, Hash)]
pub(super) struct Hazard {
    pub shape: Shape,
    pub origin: Point,
    pub angle: Angle,
    pub speed: i32,
    /// The first and last tick on which the hazard is active.
    pub ticks: (u32, u32),
    pub force: i32,
    pub inflicts: Option<Ailment>,
    pub killer: String,
    /// The enemy that takes a hero's Thorns damage, and whose death or stun cancels the hazard.
    pub wielder: Option<ThingId>,
    /// The projectile to draw, if the hazard is one. A projectile stops at the first hero that it hits.
    pub missile: Option<Thing>,
    /// A bit for each seat that the hazard has already hit.
    pub struck: u8,
}

impl Hazard {
    /// Creates a hazard that does not move and is active for one tick.
    pub fn blow(shape: Shape, origin: Point, when: u32, force: i32, killer: &str) -> Self {
        Self {
            shape,
            origin,
            angle: Angle::EAST,
            speed: 0,
            ticks: (when, when),
            force,
            inflicts: None,
            killer: killer.into(),
            wielder: None,
            missile: None,
            struck: 0,
        }
    }

    pub fn position(&self, tick: u32) -> Point {
        self.origin + self.angle.times(self.speed * tick.saturating_sub(self.ticks.0) as i32)
    }
}

/// A telegraph or a visual effect, shown from `thing.since` until `until`.
#[derive(Debug, Hash)]
struct Sign {
    thing: Thing,
    until: u32,
    maker: Option<ThingId>,
}

/// The hazards, telegraphs and visual effects of one level.
#[derive(Debug, Default, Hash)]
pub(super) struct Dangers {
    pub hazards: Vec<Hazard>,
    signs: Vec<Sign>,
}

impl Dangers {
    pub fn warn(
        &mut self,
        maker: Option<ThingId>,
        shape: Shape,
        at: Point,
        angle: Angle,
        ticks: u32,
        stage: &mut Stage,
    ) {
        let figure = Figure::new("", Role::Warning { shape, ticks: ticks as u16 });
        self.signs.push(Sign { thing: Thing { angle, ..stage.passing(figure, at) }, until: stage.now + ticks, maker });
    }

    /// Spawns a visual effect with a sound. Either `art` or `sound` may be empty.
    pub fn show(&mut self, art: &str, sound: &str, at: Point, stage: &mut Stage) {
        self.show_from(stage.now, art, sound, at, stage);
    }

    /// Adds a hazard for a later tick, and telegraphs it from now on. It cannot be cancelled.
    pub fn fuse(&mut self, hazard: Hazard, art: &str, sound: &str, stage: &mut Stage) {
        self.warn(None, hazard.shape, hazard.origin, hazard.angle, hazard.ticks.0 - stage.now, stage);
        self.show_from(hazard.ticks.0, art, sound, hazard.origin, stage);
        self.hazards.push(hazard);
    }

    /// Removes the telegraphs of `owner`, and ends its hazards.
    pub fn call_off(&mut self, maker: ThingId, now: u32) {
        self.signs.retain(|sign| sign.maker != Some(maker));
        for hazard in self.hazards.iter_mut().filter(|hazard| hazard.wielder == Some(maker)) {
            hazard.ticks.1 = hazard.ticks.1.min(now);
        }
    }

    /// Removes what has ended. A hazard is kept for as long as a lagging hero could still be tested against it.
    pub fn expire(&mut self, now: u32) {
        self.signs.retain(|sign| now < sign.until);
        self.hazards.retain(|hazard| now <= hazard.ticks.1 + u32::from(MOST_LAG) + 1);
    }

    pub fn things(&self, now: u32) -> impl Iterator<Item = Thing> {
        let flying = self.hazards.iter().filter(move |hazard| now <= hazard.ticks.1);
        let missiles =
            flying.filter_map(move |hazard| Some(Thing { position: hazard.position(now), ..hazard.missile? }));
        self.signs.iter().map(|sign| sign.thing).filter(move |thing| thing.since <= now).chain(missiles)
    }

    fn show_from(&mut self, since: u32, art: &str, sound: &str, at: Point, stage: &mut Stage) {
        let sounds = (!sound.is_empty()).then(|| (Pose::Idle, sound.into())).into_iter().collect();
        let thing = Thing { since, ..stage.passing(Figure { sounds, ..Figure::new(art, Role::Effect) }, at) };
        self.signs.push(Sign { thing, until: since + TICK_RATE, maker: None });
    }
}
