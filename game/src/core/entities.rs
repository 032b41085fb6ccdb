//! Entity helpers: a world's archetype table, `Thing` id allocation, and pose updates.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use protocol::{Angle, Archetype, ArchetypeId, Move, MoveState, Point, Pose, Thing, ThingId};

use super::shared_archetypes::share;

/// The distinct archetypes that a world has used so far, and its counter for permanent `Thing` ids.
#[derive(Clone, Debug, Default)]
pub(crate) struct ArchetypeTable {
    archetypes: Arc<Vec<Arc<Archetype>>>,
    /// A hash of each archetype, which is far quicker to search than their strings.
    hashes: Vec<u64>,
    next_id: u16,
}

impl ArchetypeTable {
    pub fn archetypes(&self) -> Arc<Vec<Arc<Archetype>>> {
        self.archetypes.clone()
    }

    /// Returns the archetype's id, adding it to the table if it is new.
    pub fn intern(&mut self, archetype: Archetype) -> ArchetypeId {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&archetype);
        let is_same = |&index: &usize| self.hashes[index] == hash && *self.archetypes[index] == archetype;
        let known = (0..self.hashes.len()).find(is_same);
        ArchetypeId(known.unwrap_or_else(|| {
            self.hashes.push(hash);
            Arc::make_mut(&mut self.archetypes).push(share(archetype));
            self.archetypes.len() - 1
        }) as u16)
    }

    /// Creates a `Thing` with a permanent id. Permanent ids take the lower half of the id space.
    pub fn spawn(&mut self, archetype: Archetype, position: Point, now: u32) -> Thing {
        let id = ThingId(self.next_id);
        self.next_id = (self.next_id + 1) % FIRST_TRANSIENT_ID;
        Thing {
            id,
            archetype: self.intern(archetype),
            position,
            angle: Angle::SOUTH,
            pose_tick: now,
            ..Thing::default()
        }
    }
}

const FIRST_TRANSIENT_ID: u16 = 1 << 15;

/// Allocates ids from the upper half of the id space, for things that vanish within seconds, so that reuse is safe.
#[derive(Clone, Debug, Default)]
pub(crate) struct TransientIds(u16);

impl TransientIds {
    pub fn next(&mut self) -> ThingId {
        self.0 = (self.0 + 1) % FIRST_TRANSIENT_ID;
        ThingId(FIRST_TRANSIENT_ID + self.0)
    }
}

/// Sets a thing's pose. The animation restarts only if the pose changes.
pub(crate) fn set_pose(thing: &mut Thing, pose: Pose, now: u32) {
    if thing.pose != pose {
        thing.pose = pose;
        thing.pose_tick = now;
    }
}

/// Copies position, facing and pose from the movement state to the `Thing` that other players see.
pub(crate) fn sync_with_movement(thing: &mut Thing, body: &MoveState, started_move: Option<Move>, now: u32) {
    set_pose(thing, body.pose(thing.position != body.position), now);
    if started_move.is_some() {
        thing.pose_tick = now;
    }
    thing.position = body.position;
    thing.angle = body.facing;
}
