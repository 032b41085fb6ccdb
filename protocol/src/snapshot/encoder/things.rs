//! Chooses what a snapshot says of things (entities). A position is corrected only when the client's prediction of it
//! has drifted too far.

use crate::net::bits::BitWriter;
use crate::snapshot::format::changes::{Change, EIGHTH_TURN, write_change, write_end_of_changes};
use crate::snapshot::format::header::Header;
use crate::snapshot::format::motion::{Correction, Motion};
use crate::snapshot::format::new_things::{NewThings, write_archetype};
use crate::world::entity::{ArchetypeId, Role, Thing, ThingId};
use crate::world::geometry::{Point, TILE};
use crate::world::pose::Pose;
use crate::world::view::{SIGHT_RANGE, View};

/// The furthest that a thing in a [`crate::Replica`] is from its true position after a snapshot, in world units.
pub const MAX_POSITION_ERROR: i32 = TILE / 4;
/// Things within this distance of the hero always get the fine tolerance, because the hero hits them and walks into them.
const CLOSE_RANGE: i32 = 3 * TILE / 2;

/// How far a predicted position may be from the true one's pixel before it is corrected, in world units.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    /// The tolerance for a thing that is close, or whose pose has changed.
    pub fine: i32,
    /// The tolerance for any other thing. It exceeds `fine` while snapshots are over their budget.
    pub coarse: i32,
}

impl Tolerance {
    fn is_over_budget(self) -> bool {
        self.coarse > self.fine
    }
}

#[derive(Default)]
pub(super) struct ThingEncoder {
    /// The client's things, in order of id.
    sent: Vec<SentThing>,
    new_things: NewThings,
    /// Whether the client has each archetype, indexed by id.
    has_archetype: Vec<bool>,
}

struct SentThing {
    /// The client's copy.
    thing: Thing,
    motion: Motion,
    /// The true position at the last snapshot.
    last_position: Point,
    /// Whether the client forgets the thing when it is out of sight.
    is_transient: bool,
}

impl ThingEncoder {
    /// Returns the number of things that the client has.
    pub fn len(&self) -> usize {
        self.sent.len()
    }

    /// Returns a thing's index in the client's list.
    pub fn index_of(&self, id: ThingId) -> Option<usize> {
        self.sent.binary_search_by_key(&id, |sent| sent.thing.id).ok()
    }

    pub fn write(&mut self, view: &View, header: &Header, tolerance: Tolerance, bits: &mut BitWriter) {
        let mut in_view: Vec<&Thing> = Vec::with_capacity(view.things.len());
        // The format has no position off the north or west edge, where only a stray effect could be.
        in_view.extend(view.things.iter().filter(|thing| thing.position == thing.position.wrapped_to_map()));
        in_view.sort_unstable_by_key(|thing| thing.id);
        let mut in_view = in_view.into_iter().peekable();
        let mut added = Vec::new();
        let mut archetypes = Vec::new();
        let mut skipped = 0;
        self.new_things.begin_snapshot(header.tick);
        self.sent.retain_mut(|sent| {
            if !sent.motion.advance(&mut sent.thing, header.tick) {
                self.new_things.record_expiry(sent.thing.position);
                return false;
            }
            added.extend(std::iter::from_fn(|| in_view.next_if(|thing| thing.id < sent.thing.id)));
            let change = match in_view.next_if(|thing| thing.id == sent.thing.id) {
                Some(thing) => sent.change_to(thing, header, tolerance),
                None => (!sent.is_remembered(view)).then_some(Change::Removed),
            };
            let Some(change) = change else {
                skipped += 1;
                return true;
            };
            write_change(&change, &sent.thing, std::mem::take(&mut skipped), header.tick, bits);
            let Change::Updated(thing, correction) = change else { return false };
            archetypes.extend(Some(thing.archetype).filter(|&id| id != sent.thing.archetype));
            sent.thing = thing;
            if let Some(correction) = correction {
                sent.motion.correct(correction, header);
            }
            true
        });
        write_end_of_changes(bits);

        let role = |thing: &Thing| &view.archetypes[usize::from(thing.archetype.0)].role;
        let added =
            added.into_iter().chain(in_view).filter_map(|thing| SentThing::new(thing, role(thing), header.tick));
        let added: Vec<SentThing> = added.collect();
        archetypes.extend(added.iter().map(|sent| sent.thing.archetype));
        self.write_archetypes(&archetypes, view, bits);
        for sent in added {
            self.new_things.write(Some(&sent.thing), header, bits);
            self.sent.insert(self.sent.partition_point(|other| other.thing.id <= sent.thing.id), sent);
        }
        self.new_things.write(None, header, bits);
    }

    /// Writes those of `ids` that the client lacks.
    fn write_archetypes(&mut self, ids: &[ArchetypeId], view: &View, bits: &mut BitWriter) {
        for &id in ids {
            let index = usize::from(id.0);
            self.has_archetype.resize(self.has_archetype.len().max(index + 1), false);
            if !std::mem::replace(&mut self.has_archetype[index], true) {
                write_archetype(Some((id, &view.archetypes[index])), bits);
            }
        }
        write_archetype(None, bits);
    }
}

impl SentThing {
    /// Returns `None` if the thing's time is already up.
    fn new(truth: &Thing, role: &Role, tick: u32) -> Option<Self> {
        let mut thing = Thing { position: truth.position.floor_to_pixel(), ..*truth };
        let motion = Motion::at_rest(thing.position, tick, role.lifetime_ticks());
        let exists = motion.advance(&mut thing, tick);
        exists.then_some(Self { thing, motion, last_position: truth.position, is_transient: role.is_transient() })
    }

    /// Returns what the client must be told for its copy to follow `truth`, if anything.
    fn change_to(&mut self, truth: &Thing, header: &Header, tolerance: Tolerance) -> Option<Change> {
        let has_moved = std::mem::replace(&mut self.last_position, truth.position) != truth.position;
        let position = truth.position.floor_to_pixel();
        let predicted = self.thing.position;
        if !self.motion.is_moving() && (Thing { position, ..*truth }) == self.thing {
            return None;
        }
        let has_new_pose = truth.pose != self.thing.pose;
        let has_halted = has_new_pose && matches!(truth.pose, Pose::Idle | Pose::Windup | Pose::Die | Pose::Open);
        let is_moving = has_moved && !has_halted;
        let needs_fine = has_new_pose || header.body.position.within(position, CLOSE_RANGE);
        let allowed = match (is_moving, needs_fine) {
            // A thing comes to rest exactly in its place, if the budget allows.
            (false, _) if !tolerance.is_over_budget() => 0,
            (_, true) => tolerance.fine,
            (_, false) => tolerance.coarse,
        };
        let needs_correction = !predicted.within(position, allowed)
            || !predicted.within(truth.position, MAX_POSITION_ERROR)
            || !is_moving && self.motion.is_moving();
        let thing = Thing { position: if needs_correction { position } else { predicted }, ..*truth };
        // Over the budget, a slight turn from one D-pad direction to the next waits for another change to go with.
        let can_wait = tolerance.is_over_budget()
            && thing.angle == thing.angle.snapped()
            && thing.angle.difference(self.thing.angle) == EIGHTH_TURN;
        let required = if can_wait { Thing { angle: self.thing.angle, ..thing } } else { thing };
        (needs_correction || required != self.thing)
            .then_some(Change::Updated(thing, needs_correction.then_some(Correction { position, is_moving })))
    }

    /// Returns whether the client should keep this thing, which is missing from the view: a stationary thing, in range
    /// but in the fog of war.
    fn is_remembered(&self, view: &View) -> bool {
        let position = self.thing.position;
        view.has_fog_of_war
            && !self.motion.is_moving()
            && !self.is_transient
            && view.body.position.within(position, SIGHT_RANGE)
            && view.is_fogged(position.tile())
    }
}
