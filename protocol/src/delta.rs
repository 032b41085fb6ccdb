//! The snapshot format (delta compression). Fast-changing state is a row of integers, sent as the difference from the
//! previous row.

use serde::{Deserialize, Serialize};

use crate::bits::{BitReader, BitWriter, width, zigzag};
use crate::codec::Malformed;
use crate::geometry::{Angle, PIXEL, Point, Tile};
use crate::list::List;
use crate::movement::{Body, Move};
use crate::pose::Pose;
use crate::team::MateStatus;
use crate::terrain::TileKind;
use crate::thing::{Figure, FigureId, Marks, Thing, ThingId};
use crate::view::{Cue, Find, Loadout, Status, Zone};

/// The delta between two views of a world. An [`crate::Encoder`] creates it and a [`crate::Replica`] applies it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// Set on the first snapshot of a zone. The client then discards all earlier state.
    pub(crate) arrival: Option<Box<Arrival>>,
    pub(crate) figures: Vec<(FigureId, Figure)>,
    pub(crate) status: Option<Status>,
    pub(crate) loadout: Option<Box<Loadout>>,
    pub(crate) team: Option<List<MateStatus>>,
    pub(crate) pile: Option<Vec<Find>>,
    pub(crate) cues: List<Cue>,
    /// The bit stream: the [`Header`]; changed tiles; each known thing's update or removal, in order of id; new things.
    pub(crate) bits: List<u8>,
}

/// The data that is sent once, when a hero enters a zone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Arrival {
    pub zone: Zone,
    pub size: (u8, u8),
    pub legend: Vec<TileKind>,
    pub trail: Vec<(u8, u8)>,
}

impl Arrival {
    pub fn trail(&self) -> impl Iterator<Item = Tile> {
        self.trail.iter().map(|&(x, y)| Tile::new(x.into(), y.into()))
    }
}

/// The start of each snapshot's bit stream: the tick, the input acknowledgement and the hero's movement state.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Header {
    pub tick: u32,
    /// The sequence number of the last input that the server applied.
    pub answered: Option<u16>,
    pub body: Body,
}

impl Header {
    pub fn write(&self, before: &Self, bits: &mut BitWriter) {
        write_row(self.row(), before.row(), bits);
    }

    pub fn read(before: &Self, bits: &mut BitReader) -> Result<Self, Malformed> {
        let [tick, answered, x, y, facing, heading, doing, left, cooldowns @ .., slowed, stunned] =
            read_row(before.row(), bits)?;
        let body = Body {
            position: Point::new(x & 0xffff, y & 0xffff),
            facing: Angle(facing as u8),
            heading: Angle(heading as u8),
            doing: Move::ALL.get(doing as usize).map(|&current| (current, left as u8)),
            cooldowns: cooldowns.map(|ticks| ticks as u16),
            slowed: slowed as u8,
            stunned: stunned as u8,
        };
        Ok(Self { tick: tick as u32, answered: u16::try_from(answered).ok(), body })
    }

    /// Returns the baseline that a thing new to the client is delta-encoded against.
    pub fn stranger(&self, id: ThingId) -> Thing {
        quantised(Thing { id, position: self.body.position, since: self.tick, ..Thing::default() })
    }

    fn row(&self) -> [i32; 14] {
        let Body { position, facing, heading, doing, cooldowns, slowed, stunned } = self.body;
        let (doing, left) = doing.map_or((-1, 0), |(current, left)| (current as i32, left.into()));
        let (tick, answered) = (self.tick as i32, self.answered.map_or(-1, i32::from));
        let [a, b, c, d] = cooldowns.map(i32::from);
        let [facing, heading, slowed, stunned] = [facing.0, heading.0, slowed, stunned].map(i32::from);
        [tick, answered, position.x, position.y, facing, heading, doing, left, a, b, c, d, slowed, stunned]
    }
}

/// Returns the thing as the client will decode it, with its position rounded down to a pixel.
pub(crate) fn quantised(thing: Thing) -> Thing {
    Thing { position: thing.position.to_pixel(), ..thing }
}

pub(crate) fn write_thing(thing: &Thing, before: &Thing, bits: &mut BitWriter) {
    if thing == before { bits.number(0) } else { write_row(thing_row(thing), thing_row(before), bits) }
}

/// Returns the number of bits that [`write_thing`] writes.
pub(crate) fn thing_width(thing: &Thing, before: &Thing) -> usize {
    if thing == before { width(0) } else { numbers(thing_row(thing), thing_row(before)).map(width).sum() }
}

pub(crate) fn read_thing(before: &Thing, bits: &mut BitReader) -> Result<Thing, Malformed> {
    let [x, y, angle, pose, since, wounds, marks, figure] = read_row(thing_row(before), bits)?;
    Ok(Thing {
        id: before.id,
        figure: FigureId(figure as u16),
        position: Point::new((x & 0xfff) * PIXEL, (y & 0xfff) * PIXEL),
        angle: Angle(angle as u8),
        pose: Pose::ALL.get(pose as usize).copied().unwrap_or_default(),
        since: since as u32,
        wounds: wounds as u8,
        marks: Marks(marks as u16),
    })
}

fn thing_row(thing: &Thing) -> [i32; 8] {
    let Thing { id: _, figure, position, angle, pose, since, wounds, marks } = *thing;
    let (x, y) = (position.x / PIXEL, position.y / PIXEL);
    [x, y, angle.0.into(), pose as i32, since as i32, wounds.into(), marks.0.into(), figure.0.into()]
}

fn write_row<const N: usize>(row: [i32; N], before: [i32; N], bits: &mut BitWriter) {
    numbers(row, before).for_each(|number| bits.number(number));
}

/// Returns the numbers that encode a row: a column count, then each column's zigzag delta. Rows put their most volatile
/// columns first, so that the unchanged tail can be omitted.
fn numbers<const N: usize>(row: [i32; N], before: [i32; N]) -> impl Iterator<Item = u32> {
    let columns = (0..N).rfind(|&column| row[column] != before[column]).map_or(0, |last| last + 1);
    let changes = (0..columns).map(move |column| zigzag(row[column].wrapping_sub(before[column])));
    [columns as u32].into_iter().chain(changes)
}

fn read_row<const N: usize>(mut row: [i32; N], bits: &mut BitReader) -> Result<[i32; N], Malformed> {
    for column in 0..bits.number()? {
        let change = bits.signed()?;
        // Skip unknown columns, which a later release may add.
        if let Some(value) = row.get_mut(column as usize) {
            *value = value.wrapping_add(change);
        }
    }
    Ok(row)
}
