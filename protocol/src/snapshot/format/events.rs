//! A snapshot's events. Hits are most of them, so they have a short form.

use crate::net::bits::{BitReader, BitWriter};
use crate::net::codec::Malformed;
use crate::registry::GameEvent;
use crate::world::entity::{Thing, ThingId};

/// The Exp-Golomb order of a hit's damage.
const DAMAGE_ORDER: u32 = 3;

/// Writes each event after a 1 bit, and then a 0 bit. `index_of` finds a thing among the `thing_count` that the client
/// has after this snapshot.
pub(crate) fn write(
    events: &[&GameEvent],
    thing_count: usize,
    index_of: impl Fn(ThingId) -> Option<usize>,
    bits: &mut BitWriter,
) {
    for &event in events {
        bits.write_bit(true);
        if let &GameEvent::Hit { target, amount, is_critical, is_own_hit } = event
            && let Some(index) = index_of(target)
        {
            bits.write_bit(true);
            bits.write_field(index as u32, index_width(thing_count));
            bits.write_number(amount.into(), DAMAGE_ORDER);
            bits.write_bit(is_critical);
            bits.write_bit(is_own_hit);
        } else {
            bits.write_bit(false);
            bits.write_value(event);
        }
    }
    bits.write_bit(false);
}

/// Reads the next event, or `None` at the end of the list.
pub(crate) fn read(things: &[Thing], bits: &mut BitReader) -> Result<Option<GameEvent>, Malformed> {
    if !bits.read_bit()? {
        return Ok(None);
    }
    if !bits.read_bit()? {
        return bits.read_value().map(Some);
    }
    let target = things.get(bits.read_field(index_width(things.len()))? as usize);
    Ok(Some(GameEvent::Hit {
        target: target.ok_or_else(|| Malformed("a hit has no target".into()))?.id,
        amount: bits.read_number(DAMAGE_ORDER)? as u16,
        is_critical: bits.read_bit()?,
        is_own_hit: bits.read_bit()?,
    }))
}

/// Returns the number of bits that hold any index into `count` things.
fn index_width(count: usize) -> u32 {
    count.next_power_of_two().ilog2()
}
