//! A snapshot's changes to the things (entities) that the client has. Each is a set of fields, a count of the things
//! that are passed over since the previous change, and those fields' values.

use bitflags::bitflags;

use super::motion::Correction;
use super::row::{read_row, write_row};
use crate::net::bits::{BitReader, BitWriter};
use crate::net::codec::Malformed;
use crate::world::entity::{ArchetypeId, StatusFlags, Thing};
use crate::world::geometry::{Angle, PIXEL, Point};
use crate::world::pose::Pose;

// The Exp-Golomb orders, each chosen for its number's usual size.
const FIELDS_ORDER: u32 = 1;
const SKIP_ORDER: u32 = 1;
const CORRECTION_ORDER: u32 = 2;
const POSE_ORDER: u32 = 1;
const AGE_ORDER: u32 = 0;

/// The low bits of an angle, which are 0 in the eight D-pad directions.
const FINE_ANGLE_BITS: u32 = 5;
/// The angle from one D-pad direction to the next.
pub(crate) const EIGHTH_TURN: u8 = 1 << FINE_ANGLE_BITS;

bitflags! {
    /// The parts of a thing that have changed. With none, the thing is removed.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Fields: u8 {
        const POSITION = 1;
        const POSE = 2;
        const ANGLE = 4;
        /// The health, the flags or the archetype.
        const OTHER = 8;
        /// Not a change: the list has ended.
        const END = 16;
    }
}

/// The bits of each set of fields, commonest in a fight first. A set is sent as its index here.
const FIELDS_BY_FREQUENCY: [u8; 17] = [1, 7, 2, 3, 5, 16, 6, 8, 10, 11, 4, 0, 15, 9, 14, 13, 12];

/// What a snapshot says of a thing that the client has.
pub(crate) enum Change {
    Removed,
    /// The thing's new state, and whether its position is corrected instead of predicted.
    Updated(Thing, Option<Correction>),
}

/// Writes a change to `predicted`, which comes `skipped` things after the previous one that changed.
pub(crate) fn write_change(change: &Change, predicted: &Thing, skipped: u32, tick: u32, bits: &mut BitWriter) {
    let (thing, correction) = match change {
        Change::Removed => (predicted, None),
        Change::Updated(thing, correction) => (thing, *correction),
    };
    let mut fields = Fields::between(thing, predicted);
    fields.set(Fields::POSITION, correction.is_some());
    fields.write(bits);
    bits.write_number(skipped, SKIP_ORDER);
    if let Some(Correction { position, is_moving }) = correction {
        write_offset(position - predicted.position, CORRECTION_ORDER, bits);
        bits.write_bit(is_moving);
    }
    write_values(fields, thing, predicted, tick, bits);
}

pub(crate) fn write_end_of_changes(bits: &mut BitWriter) {
    Fields::END.write(bits);
}

/// Reads the next change to `things`, and returns it with its thing's index. The previous change was before index 0.
pub(crate) fn read_change(
    things: &[Thing],
    tick: u32,
    bits: &mut BitReader,
) -> Result<Option<(usize, Change)>, Malformed> {
    let unknown = || Malformed("a change has unknown fields, or no thing".into());
    let fields = FIELDS_BY_FREQUENCY.get(bits.read_number(FIELDS_ORDER)? as usize).ok_or_else(unknown)?;
    let fields = Fields::from_bits_retain(*fields);
    if fields == Fields::END {
        return Ok(None);
    }
    let index = bits.read_number(SKIP_ORDER)? as usize;
    let mut thing = *things.get(index).ok_or_else(unknown)?;
    let mut correction = None;
    if fields.contains(Fields::POSITION) {
        thing.position = read_position(thing.position, CORRECTION_ORDER, bits)?;
        correction = Some(Correction { position: thing.position, is_moving: bits.read_bit()? });
    }
    read_values(fields, &mut thing, tick, bits)?;
    Ok(Some((index, if fields.is_empty() { Change::Removed } else { Change::Updated(thing, correction) })))
}

impl Fields {
    /// Returns the fields that differ, other than the position.
    pub fn between(thing: &Thing, before: &Thing) -> Self {
        let mut fields = Self::empty();
        fields.set(Self::POSE, (thing.pose, thing.pose_tick) != (before.pose, before.pose_tick));
        fields.set(Self::ANGLE, thing.angle != before.angle);
        fields.set(Self::OTHER, other_fields(thing) != other_fields(before));
        fields
    }

    fn write(self, bits: &mut BitWriter) {
        let index = FIELDS_BY_FREQUENCY.iter().position(|&fields| fields == self.bits());
        bits.write_number(index.expect("the table has every set") as u32, FIELDS_ORDER);
    }
}

/// Writes an offset that is a whole number of pixels.
pub(super) fn write_offset(offset: Point, order: u32, bits: &mut BitWriter) {
    bits.write_signed(offset.x / PIXEL, order);
    bits.write_signed(offset.y / PIXEL, order);
}

pub(super) fn read_position(from: Point, order: u32, bits: &mut BitReader) -> Result<Point, Malformed> {
    let mut read_axis = || bits.read_signed(order).map(|pixels| i32::from(pixels as i16) * PIXEL);
    Ok((from + Point::new(read_axis()?, read_axis()?)).wrapped_to_map())
}

/// Writes the values of `fields`, other than the position.
pub(super) fn write_values(fields: Fields, thing: &Thing, before: &Thing, tick: u32, bits: &mut BitWriter) {
    if fields.contains(Fields::POSE) {
        bits.write_number(thing.pose as u32, POSE_ORDER);
        bits.write_number(tick.wrapping_sub(thing.pose_tick), AGE_ORDER);
    }
    if fields.contains(Fields::ANGLE) {
        write_angle(thing.angle, before.angle, bits);
    }
    if fields.contains(Fields::OTHER) {
        write_row(other_fields(thing), other_fields(before), bits);
    }
}

pub(super) fn read_values(fields: Fields, thing: &mut Thing, tick: u32, bits: &mut BitReader) -> Result<(), Malformed> {
    if fields.contains(Fields::POSE) {
        thing.pose = Pose::ALL.get(bits.read_number(POSE_ORDER)? as usize).copied().unwrap_or_default();
        thing.pose_tick = tick.wrapping_sub(bits.read_number(AGE_ORDER)?);
    }
    if fields.contains(Fields::ANGLE) {
        thing.angle = read_angle(thing.angle, bits)?;
    }
    if fields.contains(Fields::OTHER) {
        let [health_lost, archetype, flags] = read_row(other_fields(thing), bits)?;
        thing.health_lost = health_lost as u8;
        thing.archetype = ArchetypeId(archetype as u16);
        thing.flags = StatusFlags::from_bits_retain(flags as u16);
    }
    Ok(())
}

/// Writes an angle as an eighth of a turn to either side, or as a D-pad direction, or in full.
fn write_angle(angle: Angle, before: Angle, bits: &mut BitWriter) {
    if bits.write_bit(angle.difference(before) == EIGHTH_TURN) {
        bits.write_bit(angle == before.turned(EIGHTH_TURN.into()));
    } else {
        let left_out = if bits.write_bit(angle == angle.snapped()) { FINE_ANGLE_BITS } else { 0 };
        bits.write_field(u32::from(angle.0) >> left_out, u8::BITS - left_out);
    }
}

fn read_angle(before: Angle, bits: &mut BitReader) -> Result<Angle, Malformed> {
    if bits.read_bit()? {
        return Ok(before.turned(i32::from(EIGHTH_TURN) * if bits.read_bit()? { 1 } else { -1 }));
    }
    let left_out = if bits.read_bit()? { FINE_ANGLE_BITS } else { 0 };
    Ok(Angle((bits.read_field(u8::BITS - left_out)? << left_out) as u8))
}

fn other_fields(thing: &Thing) -> [i32; 3] {
    [thing.health_lost.into(), thing.archetype.0.into(), thing.flags.bits().into()]
}
