//! What enemies send at heroes: marks on the floor, and the blows, missiles and charges that follow them.

use protocol::{Angle, Figure, Point, Role, Shape, Thing, ThingId};

use super::rules::Stage;
use crate::content::TICK_RATE;
use crate::mode::MOST_LAG;

/// Something that hurts. Its place is a function of time, so each hero can be judged at the tick on their screen.
#[derive(Debug, Hash)]
pub(super) struct Hazard {
    pub shape: Shape,
    pub origin: Point,
    pub angle: Angle,
    pub speed: i32,
    /// Its first and last tick.
    pub ticks: (u32, u32),
    pub force: i32,
    pub killer: String,
    /// Who feels a hero's thorns.
    pub wielder: Option<ThingId>,
    /// What is drawn. A missile also stops at the first hero.
    pub missile: Option<Thing>,
    /// A bit for each seat that it has already hit.
    pub struck: u8,
}

impl Hazard {
    pub fn position(&self, tick: u32) -> Point {
        self.origin + self.angle.times(self.speed * tick.saturating_sub(self.ticks.0) as i32)
    }
}

/// Something drawn for a while.
#[derive(Debug, Hash)]
struct Sign {
    thing: Thing,
    until: u32,
    maker: ThingId,
}

#[derive(Debug, Default, Hash)]
pub(super) struct Dangers {
    pub hazards: Vec<Hazard>,
    signs: Vec<Sign>,
}

impl Dangers {
    pub fn warn(&mut self, maker: ThingId, shape: Shape, at: Point, angle: Angle, ticks: u32, stage: &mut Stage) {
        let figure = Figure::new("", Role::Warning { shape, ticks: ticks as u16 });
        self.signs.push(Sign { thing: Thing { angle, ..stage.passing(figure, at) }, until: stage.now + ticks, maker });
    }

    pub fn show(&mut self, art: &str, at: Point, stage: &mut Stage) {
        let thing = stage.passing(Figure::new(art, Role::Effect), at);
        self.signs.push(Sign { thing, until: stage.now + TICK_RATE, maker: thing.id });
    }

    /// Takes back what `maker` has announced or is in the middle of.
    pub fn call_off(&mut self, maker: ThingId, now: u32) {
        self.signs.retain(|sign| sign.maker != maker);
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
        self.signs.iter().map(|sign| sign.thing).chain(missiles)
    }
}
