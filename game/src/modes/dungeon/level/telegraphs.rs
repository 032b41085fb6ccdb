//! Telegraphs: the marks on the floor that show where an attack is about to land.

use protocol::{Angle, Archetype, Point, Role, Shape, Thing, ThingId};

use crate::modes::dungeon::world::{SimContext, digest_fields};

pub(crate) struct Telegraph {
    pub shape: Shape,
    pub origin: Point,
    pub angle: Angle,
    /// The telegraph's duration, from when it appears until the attack lands.
    pub ticks: u32,
    /// The enemy whose death or stun removes the telegraph.
    pub owner: Option<ThingId>,
}

/// The telegraphs that one level shows.
#[derive(Debug, Default)]
pub(crate) struct Telegraphs {
    shown: Vec<ShownTelegraph>,
}

#[derive(Debug)]
struct ShownTelegraph {
    thing: Thing,
    until: u32,
    owner: Option<ThingId>,
}

digest_fields!(Telegraphs { shown });
digest_fields!(ShownTelegraph { thing, until, owner });

impl Telegraphs {
    pub fn add(&mut self, Telegraph { shape, origin, angle, ticks, owner }: Telegraph, sim: &mut SimContext) {
        let archetype = Archetype::new("", Role::Telegraph { shape, ticks: ticks as u16 });
        // A circle looks the same at any angle, and the default one costs a snapshot nothing.
        let angle = if let Shape::Circle { .. } = shape { Angle::default() } else { angle };
        let thing = Thing { angle, ..sim.spawn_transient(archetype, origin) };
        self.shown.push(ShownTelegraph { thing, until: sim.now + ticks, owner });
    }

    pub(super) fn cancel(&mut self, owner: ThingId) {
        self.shown.retain(|telegraph| telegraph.owner != Some(owner));
    }

    pub(super) fn expire(&mut self, now: u32) {
        self.shown.retain(|telegraph| now < telegraph.until);
    }

    pub(super) fn things(&self) -> impl Iterator<Item = Thing> {
        self.shown.iter().map(|telegraph| telegraph.thing)
    }
}
