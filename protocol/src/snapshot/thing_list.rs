//! The things (entities) in a replica: predicts them, and applies each snapshot's changes.

use crate::net::bits::BitReader;
use crate::net::codec::Malformed;
use crate::snapshot::format::changes::{Change, read_change};
use crate::snapshot::format::header::Header;
use crate::snapshot::format::motion::Motion;
use crate::snapshot::format::new_things::NewThings;
use crate::world::entity::{ArchetypeId, Thing};

/// The reserved capacity. It exceeds the count in a large fight, so applying a snapshot does not allocate.
const RESERVED_THINGS: usize = 512;
/// The limit on the list, which bounds the work that a hostile server can cause. The largest fight has a few hundred.
const MAX_THINGS: usize = 1 << 13;

#[derive(Clone, Debug, Default)]
pub(super) struct ThingList {
    /// The things, in order of id.
    pub things: Vec<Thing>,
    /// The course and the lifetime of each of `things`.
    motions: Vec<Motion>,
    new_things: NewThings,
}

impl ThingList {
    /// Moves and expires the things as both ends predict, and then applies the snapshot's changes.
    pub fn read_changes(&mut self, header: &Header, bits: &mut BitReader) -> Result<(), Malformed> {
        let Self { things, motions, new_things } = self;
        new_things.begin_snapshot(header.tick);
        let mut kept = 0;
        for index in 0..things.len() {
            if motions[index].advance(&mut things[index], header.tick) {
                if kept < index {
                    things[kept] = things[index];
                    motions[kept] = motions[index];
                }
                kept += 1;
            } else {
                new_things.record_expiry(things[index].position);
            }
        }
        things.truncate(kept);
        motions.truncate(kept);

        let mut index = 0;
        while let Some((skipped, change)) = read_change(&things[index..], header.tick, bits)? {
            index += skipped;
            if let Change::Updated(thing, correction) = change {
                things[index] = thing;
                if let Some(correction) = correction {
                    motions[index].correct(correction, header);
                }
                index += 1;
            } else {
                things.remove(index);
                motions.remove(index);
            }
        }
        Ok(())
    }

    /// Adds the snapshot's new things. `lifetime` gives an archetype's [`crate::Role::lifetime_ticks`].
    pub fn read_new(
        &mut self,
        header: &Header,
        lifetime: impl Fn(ArchetypeId) -> Option<u16>,
        bits: &mut BitReader,
    ) -> Result<(), Malformed> {
        let Self { things, motions, new_things } = self;
        things.reserve(RESERVED_THINGS.saturating_sub(things.len()));
        motions.reserve(RESERVED_THINGS.saturating_sub(motions.len()));
        while let Some(thing) = new_things.read(header, bits)? {
            if things.len() == MAX_THINGS {
                return Err(Malformed("there are too many things".into()));
            }
            let index = things.partition_point(|other| other.id <= thing.id);
            things.insert(index, thing);
            motions.insert(index, Motion::at_rest(thing.position, header.tick, lifetime(thing.archetype)));
        }
        Ok(())
    }
}
