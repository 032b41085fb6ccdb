//! Entity helpers: a world's archetype table, `Thing` id allocation, and pose updates.

use std::sync::Arc;

use protocol::{Angle, Body, Figure, FigureId, Move, Point, Pose, Thing, ThingId};

/// The distinct archetypes that a world has used so far, and its counter for permanent `Thing` ids.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Cast {
    figures: Arc<Vec<Arc<Figure>>>,
    next_thing: u16,
}

impl Cast {
    pub fn figures(&self) -> Arc<Vec<Arc<Figure>>> {
        self.figures.clone()
    }

    /// Returns the archetype's id, adding it to the table if it is new.
    pub fn figure(&mut self, figure: Figure) -> FigureId {
        let known = self.figures.iter().position(|other| **other == figure);
        FigureId(known.unwrap_or_else(|| {
            Arc::make_mut(&mut self.figures).push(Arc::new(figure));
            self.figures.len() - 1
        }) as u16)
    }

    /// Creates a `Thing` with a permanent id. Permanent ids take the lower half of the id space.
    pub fn lasting(&mut self, figure: Figure, position: Point, now: u32) -> Thing {
        let id = ThingId(self.next_thing);
        self.next_thing = (self.next_thing + 1) % PASSING_IDS;
        Thing { id, figure: self.figure(figure), position, angle: Angle::SOUTH, since: now, ..Thing::default() }
    }
}

const PASSING_IDS: u16 = 1 << 15;

/// Allocates ids from the upper half of the id space, for things that vanish within seconds, so that reuse is safe.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct PassingIds(u16);

impl PassingIds {
    pub fn next(&mut self) -> ThingId {
        self.0 = (self.0 + 1) % PASSING_IDS;
        ThingId(PASSING_IDS + self.0)
    }
}

/// Sets a thing's pose. The animation restarts only if the pose changes.
pub(crate) fn hold_pose(thing: &mut Thing, pose: Pose, now: u32) {
    if thing.pose != pose {
        (thing.pose, thing.since) = (pose, now);
    }
}

/// Copies position, facing and pose from the movement state to the `Thing` that other players see.
pub(crate) fn follow_body(thing: &mut Thing, body: &Body, begun: Option<Move>, now: u32) {
    hold_pose(thing, body.pose(thing.position != body.position), now);
    if begun.is_some() {
        thing.since = now;
    }
    (thing.position, thing.angle) = (body.position, body.facing);
}
