//! Encodes a snapshot's things (entities): updates, removals and additions, in order of priority until the size budget
//! is spent.

use std::collections::BTreeMap;

use crate::net::bits::BitWriter;
use crate::snapshot::format::{Header, quantised, thing_bits, write_thing};
use crate::world::entity::{ArchetypeId, Role, Thing, ThingId};
use crate::world::view::{SIGHT_RANGE, View};

/// A threat (telegraph, projectile, enemy or hero) that is new to the client is prioritised as if it had already been
/// deferred this many times. It cannot wait, because a telegraph may last only six snapshots.
const NEW_THREAT_EXTRA_DEFERRALS: i32 = 14;
/// The encoded size of a thing that the client keeps unchanged: one bit to keep it, and one for an empty delta.
const UNCHANGED_THING_BITS: usize = 2;

#[derive(Default)]
pub(super) struct ThingEncoder {
    /// The client's copy of each thing that it has been sent, in order of id.
    sent: Vec<SentThing>,
    /// The things in view that the client lacks, each with the number of snapshots that have deferred it.
    unsent: BTreeMap<ThingId, u8>,
}

/// The client's copy of a thing.
struct SentThing {
    thing: Thing,
    /// The number of snapshots that have deferred its update.
    deferrals: u8,
}

/// A candidate update: a thing in view, and the client's copy of it.
struct ThingUpdate {
    thing: Thing,
    before: Option<Thing>,
    /// The number of snapshots that have deferred this update.
    deferrals: u8,
    /// The update's encoded size.
    size_bits: usize,
    /// Whether the update goes in this snapshot. If not, it is deferred.
    is_sent: bool,
}

impl ThingEncoder {
    /// Returns the bits that the client's things take in a snapshot even if every update is deferred.
    pub fn overhead_bits(&self) -> usize {
        UNCHANGED_THING_BITS * self.sent.len()
    }

    /// Writes updated, removed and new things within the budget. Returns the archetypes of the things that are new or
    /// have changed archetype, in order of thing id.
    pub fn write(
        &mut self,
        view: &View,
        header: &Header,
        budget_bits: usize,
        bits: &mut BitWriter,
    ) -> Vec<ArchetypeId> {
        let mut updates = self.diff(view, header);
        apply_budget(&mut updates, view, budget_bits);
        self.write_known_things(&updates, bits);
        write_new_things(&updates, header, bits);

        let deferred = updates.iter().filter(|update| !update.is_sent && update.before.is_none());
        self.unsent = deferred.map(|update| (update.thing.id, update.deferrals.saturating_add(1))).collect();
        self.sent.clear();
        self.sent.extend(updates.iter().filter_map(ThingUpdate::client_copy));
        updates.iter().filter(|update| update.needs_archetype()).map(|update| update.thing.archetype).collect()
    }

    /// Pairs each thing in view with the client's copy, in order of id.
    fn diff(&self, view: &View, header: &Header) -> Vec<ThingUpdate> {
        let mut things: Vec<Thing> = view.things.iter().copied().map(quantised).collect();
        things.sort_unstable_by_key(|thing| thing.id);
        if view.has_fog_of_war {
            let is_missing = |before: &Thing| things.binary_search_by_key(&before.id, |thing| thing.id).is_err();
            let missing = self.sent.iter().map(|sent| sent.thing).filter(is_missing);
            let remembered: Vec<Thing> = missing.filter(|before| is_remembered(before, view)).collect();
            things.extend(remembered);
            things.sort_by_key(|thing| thing.id);
        }
        let mut remaining = self.sent.iter().peekable();
        let mut updates = Vec::with_capacity(things.len());
        for thing in things {
            while remaining.next_if(|sent| sent.thing.id < thing.id).is_some() {}
            let sent = remaining.next_if(|sent| sent.thing.id == thing.id);
            let deferrals =
                sent.map(|sent| sent.deferrals).or_else(|| self.unsent.get(&thing.id).copied()).unwrap_or(0);
            let before = sent.map(|sent| sent.thing);
            let bits = thing_bits(&thing, &before.unwrap_or_else(|| header.baseline(thing.id)));
            updates.push(ThingUpdate { thing, before, deferrals, size_bits: bits, is_sent: true });
        }
        updates
    }

    /// Writes, for each thing that the client has, whether to keep it, and if so its delta.
    fn write_known_things(&self, updates: &[ThingUpdate], bits: &mut BitWriter) {
        let mut staying = updates.iter().filter(|update| update.before.is_some()).peekable();
        for SentThing { thing: before, .. } in &self.sent {
            let update = staying.next_if(|update| update.thing.id == before.id);
            bits.write_bit(update.is_some());
            if let Some(update) = update {
                write_thing(if update.is_sent { &update.thing } else { before }, before, bits);
            }
        }
    }
}

impl ThingUpdate {
    /// Returns the client's copy after this snapshot.
    fn client_copy(&self) -> Option<SentThing> {
        if self.is_sent || self.before == Some(self.thing) {
            return Some(SentThing { thing: self.thing, deferrals: 0 });
        }
        self.before.map(|thing| SentThing { thing, deferrals: self.deferrals.saturating_add(1) })
    }

    fn needs_archetype(&self) -> bool {
        self.is_sent && self.before.is_none_or(|before| before.archetype != self.thing.archetype)
    }
}

/// Writes each new thing after a 1 bit, as its id's gap from the previous one and its delta. A 0 bit ends the list.
fn write_new_things(updates: &[ThingUpdate], header: &Header, bits: &mut BitWriter) {
    let mut next_id = 0;
    for ThingUpdate { thing, .. } in updates.iter().filter(|update| update.is_sent && update.before.is_none()) {
        bits.write_bit(true);
        bits.write_number(u32::from(thing.id.0) - next_id);
        next_id = u32::from(thing.id.0) + 1;
        write_thing(thing, &header.baseline(thing.id), bits);
    }
    bits.write_bit(false);
}

/// Defers the updates that do not fit in the budget. Updates are taken in order of distance divided by urgency, lowest
/// first. Urgency grows with each deferral, so every thing is sent eventually.
fn apply_budget(updates: &mut [ThingUpdate], view: &View, budget_bits: usize) {
    if updates.iter().map(|update| update.size_bits).sum::<usize>() <= budget_bits {
        return;
    }
    let mut by_priority: Vec<&mut ThingUpdate> = updates.iter_mut().collect();
    by_priority.sort_by_cached_key(|update| {
        let role = role_of(&update.thing, view);
        let is_threat = matches!(role, Role::Telegraph { .. } | Role::Projectile | Role::Enemy { .. } | Role::Hero);
        let deferrals = i32::from(update.deferrals);
        // A missing thing is worse than a stale one, so its priority grows faster.
        let urgency = match update.before {
            Some(_) => 1 + deferrals,
            None if is_threat => (1 + deferrals + NEW_THREAT_EXTRA_DEFERRALS).pow(2),
            None => (2 + deferrals).pow(2),
        };
        update.thing.position.distance(view.body.position) / urgency
    });
    let mut spent_bits = 0;
    for update in by_priority {
        spent_bits += update.size_bits;
        update.is_sent = spent_bits <= budget_bits;
    }
}

/// Returns whether the client should keep a thing that is missing from the view: a stationary thing, in range but in
/// the fog of war.
fn is_remembered(thing: &Thing, view: &View) -> bool {
    let role = role_of(thing, view);
    !role.is_transient()
        && view.body.position.within(thing.position, SIGHT_RANGE)
        && view.is_fogged(thing.position.tile())
}

fn role_of<'a>(thing: &Thing, view: &'a View) -> &'a Role {
    &view.archetypes[usize::from(thing.archetype.0)].role
}
