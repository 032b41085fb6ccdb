//! A snapshot's new things (entities), and the archetypes that the client needs for them.
//!
//! Things appear in bursts, such as the telegraphs of one attack, so each is sent as its difference from a template: the
//! last new thing of its archetype. A server numbers lasting things in one half of the id space and brief things in the
//! other, so an id is sent as its difference from the last new one in its half.

use super::changes::{Fields, read_position, read_values, write_offset, write_values};
use super::header::Header;
use crate::net::bits::{BitReader, BitWriter};
use crate::net::codec::Malformed;
use crate::world::entity::{Archetype, ArchetypeId, Thing, ThingId};
use crate::world::geometry::Point;

// The Exp-Golomb orders of an offset from the previous thing of a burst, and of one from the hero.
const NEAR_OFFSET_ORDER: u32 = 6;
const FAR_OFFSET_ORDER: u32 = 7;
/// The fields that a new thing may have of its own, in the order of their bits.
const OWN_FIELDS: [Fields; 3] = [Fields::POSE, Fields::ANGLE, Fields::OTHER];

#[derive(Clone, Debug, Default)]
pub(crate) struct NewThings {
    /// The last new thing of each of the most recent archetypes, newest first.
    templates: [Thing; Self::TEMPLATES],
    last_ids: [u16; 2],
    /// Where things have expired in this snapshot. An attack's effect appears where its telegraph was.
    expired: Vec<Point>,
    /// The index into `expired` after the last one that was used.
    next_expired: usize,
}

impl NewThings {
    const TEMPLATES: usize = 7;
    /// The capacity for expired things, which is also their limit, so that a snapshot does not allocate.
    const MAX_EXPIRED: usize = 32;

    pub fn begin_snapshot(&mut self, tick: u32) {
        self.expired.clear();
        self.expired.reserve_exact(Self::MAX_EXPIRED);
        self.next_expired = 0;
        for template in &mut self.templates {
            template.pose_tick = tick;
        }
    }

    pub fn record_expiry(&mut self, position: Point) {
        if self.expired.len() < Self::MAX_EXPIRED {
            self.expired.push(position);
        }
    }

    /// Writes a thing whose position is a whole pixel, or with `None` ends the list.
    pub fn write(&mut self, thing: Option<&Thing>, header: &Header, bits: &mut BitWriter) {
        bits.write_bit(thing.is_some());
        let Some(thing) = thing else { return };
        let is_like = |template: &Thing| template.archetype == thing.archetype && half(template) == half(thing);
        // The oldest template is replaced by a thing that is like none of them.
        let index = self.templates.iter().position(is_like).unwrap_or(Self::TEMPLATES - 1);
        bits.write_number(index as u32, 0);
        if index == Self::TEMPLATES - 1 {
            bits.write_bit(half(thing) == 1);
        }
        let last_id = std::mem::replace(&mut self.last_ids[half(thing)], thing.id.0);
        bits.write_signed(thing.id.0.wrapping_sub(last_id).wrapping_sub(1).cast_signed().into(), 0);

        self.templates[..=index].rotate_right(1);
        let template = std::mem::replace(&mut self.templates[0], *thing);
        let fields = Fields::between(thing, &template);
        if bits.write_bit(!fields.is_empty()) {
            for field in OWN_FIELDS {
                bits.write_bit(fields.contains(field));
            }
            write_values(fields, thing, &template, header.tick, bits);
        }

        let expired = self.expired[self.next_expired..].iter().position(|&position| position == thing.position);
        bits.write_bit(expired.is_some());
        if let Some(skipped) = expired {
            bits.write_number(skipped as u32, 0);
            self.next_expired += skipped + 1;
        } else {
            let (origin, order) = origin(index, &template, header);
            write_offset(thing.position - origin, order, bits);
        }
    }

    pub fn read(&mut self, header: &Header, bits: &mut BitReader) -> Result<Option<Thing>, Malformed> {
        if !bits.read_bit()? {
            return Ok(None);
        }
        let index = bits.read_number(0)? as usize;
        let template = self.templates.get(index).ok_or_else(|| Malformed("a new thing has no template".into()))?;
        let half = if index == Self::TEMPLATES - 1 { bits.read_bit()?.into() } else { half(template) };
        let last_id = &mut self.last_ids[half];
        *last_id = last_id.wrapping_add(bits.read_signed(0)? as u16).wrapping_add(1);

        self.templates[..=index].rotate_right(1);
        let thing = &mut self.templates[0];
        thing.id = ThingId(*last_id);
        let mut fields = Fields::empty();
        if bits.read_bit()? {
            for field in OWN_FIELDS {
                fields.set(field, bits.read_bit()?);
            }
            read_values(fields, thing, header.tick, bits)?;
        }
        thing.position = if bits.read_bit()? {
            let skipped = bits.read_number(0)? as usize;
            let position = self.expired[self.next_expired..].get(skipped);
            let position = *position.ok_or_else(|| Malformed("a new thing has no place".into()))?;
            self.next_expired += skipped + 1;
            position
        } else {
            let (origin, order) = origin(index, thing, header);
            read_position(origin, order, bits)?
        };
        Ok(Some(*thing))
    }
}

/// Returns the point that a new thing's position is sent as an offset from, and that offset's Exp-Golomb order.
fn origin(template_index: usize, template: &Thing, header: &Header) -> (Point, u32) {
    if template_index == 0 {
        (template.position, NEAR_OFFSET_ORDER)
    } else {
        (header.body.position.floor_to_pixel(), FAR_OFFSET_ORDER)
    }
}

/// Returns the half of the id space that a thing is in: 0 or 1.
fn half(thing: &Thing) -> usize {
    (thing.id.0 > u16::MAX / 2).into()
}

/// Writes an archetype, or with `None` ends the list.
pub(crate) fn write_archetype(entry: Option<(ArchetypeId, &Archetype)>, bits: &mut BitWriter) {
    bits.write_bit(entry.is_some());
    if let Some(entry) = entry {
        bits.write_value(&entry);
    }
}

pub(crate) fn read_archetype(bits: &mut BitReader) -> Result<Option<(ArchetypeId, Archetype)>, Malformed> {
    bits.read_bit()?.then(|| bits.read_value()).transpose()
}
