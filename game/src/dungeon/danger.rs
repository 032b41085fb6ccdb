//! What enemies and traps send at heroes: marks on the floor, and the blows, missiles and charges that follow them.

use protocol::{Angle, Figure, Point, Pose, Role, Shape, Thing, ThingId};

use super::rules::Stage;
use crate::content::{Ailment, TICK_RATE};
use crate::mode::MOST_LAG;

/// Something that hurts. Its place is a function of time, so each hero can be judged at the tick on their screen.
#[derive(Clone, Debug, Hash)]
pub(super) struct Hazard {
    pub shape: Shape,
    pub origin: Point,
    pub angle: Angle,
    pub speed: i32,
    /// Its first and last tick.
    pub ticks: (u32, u32),
    pub force: i32,
    pub inflicts: Option<Ailment>,
    pub killer: String,
    /// Who feels a hero's thorns, and with whose death or stun it ends.
    pub wielder: Option<ThingId>,
    /// What is drawn. A missile also stops at the first hero.
    pub missile: Option<Thing>,
    /// A bit for each seat that it has already hit.
    pub struck: u8,
}

impl Hazard {
    /// One that stays where it is, for the one tick `when`.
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

/// Something drawn for a while, from its thing's `since`.
#[derive(Debug, Hash)]
struct Sign {
    thing: Thing,
    until: u32,
    maker: Option<ThingId>,
}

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

    /// Either of `art` and `sound` may be empty.
    pub fn show(&mut self, art: &str, sound: &str, at: Point, stage: &mut Stage) {
        self.show_from(stage.now, art, sound, at, stage);
    }

    /// Marks the floor now for a blow to come, which nothing can call off.
    pub fn fuse(&mut self, hazard: Hazard, art: &str, sound: &str, stage: &mut Stage) {
        self.warn(None, hazard.shape, hazard.origin, hazard.angle, hazard.ticks.0 - stage.now, stage);
        self.show_from(hazard.ticks.0, art, sound, hazard.origin, stage);
        self.hazards.push(hazard);
    }

    /// Takes back what `maker` has announced or is in the middle of.
    pub fn call_off(&mut self, maker: ThingId, now: u32) {
        self.signs.retain(|sign| sign.maker != Some(maker));
        for hazard in self.hazards.iter_mut().filter(|hazard| hazard.wielder == Some(maker)) {
            hazard.ticks.1 = hazard.ticks.1.min(now);
        }
    }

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
