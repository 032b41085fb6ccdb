//! The snapshot format (delta compression). Fast-changing state is a row of integers, sent as the difference from the
//! previous row.

use serde::{Deserialize, Serialize};

use crate::net::bits::{BitReader, BitWriter, number_bits, zigzag};
use crate::net::codec::Malformed;
use crate::net::pooled_vec::PooledVec;
use crate::registry::GameEvent;
use crate::world::build::RunBuild;
use crate::world::entity::{Archetype, ArchetypeId, StatusFlags, Thing, ThingId};
use crate::world::geometry::{Angle, PIXEL, Point, Tile};
use crate::world::movement::{ActiveMove, Move, MoveState};
use crate::world::pose::Pose;
use crate::world::team::TeammateStatus;
use crate::world::terrain::TileKind;
use crate::world::view::{Loadout, LootEntry, Status, Zone};

/// The integer that stands for `None` in a delta-encoded row.
const ABSENT: i32 = -1;

/// The delta between two views of a world. An [`crate::Encoder`] creates it and a [`crate::Replica`] applies it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// Set on the first snapshot of a zone. The client then discards all earlier state.
    pub(crate) zone_init: Option<Box<ZoneInit>>,
    pub(crate) archetypes: Vec<(ArchetypeId, Archetype)>,
    pub(crate) status: Option<Status>,
    pub(crate) loadout: Option<Box<Loadout>>,
    pub(crate) build: Option<Box<RunBuild>>,
    pub(crate) team: Option<PooledVec<TeammateStatus>>,
    pub(crate) nearby_loot: Option<Vec<LootEntry>>,
    pub(crate) events: PooledVec<GameEvent>,
    /// The bit stream: the [`Header`]; changed tiles; each known thing's update or removal, in order of id; new things.
    pub(crate) bits: PooledVec<u8>,
}

/// The data that is sent once, when a hero enters a zone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ZoneInit {
    pub zone: Zone,
    pub size: (u8, u8),
    pub legend: Vec<TileKind>,
    pub trail: Vec<(u8, u8)>,
}

impl ZoneInit {
    pub fn trail(&self) -> impl Iterator<Item = Tile> {
        self.trail.iter().map(|&(x, y)| Tile::new(x.into(), y.into()))
    }
}

/// The start of each snapshot's bit stream: the tick, the input acknowledgement and the hero's movement state.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Header {
    pub tick: u32,
    /// The sequence number of the last input that the server applied.
    pub acked_input: Option<u16>,
    pub body: MoveState,
}

impl Header {
    pub fn write(&self, before: &Self, bits: &mut BitWriter) {
        write_row(self.row(), before.row(), bits);
    }

    pub fn read(before: &Self, bits: &mut BitReader) -> Result<Self, Malformed> {
        let [
            tick,
            acked_input,
            x,
            y,
            facing,
            dash_direction,
            active_move,
            left,
            cooldowns @ ..,
            slow_ticks,
            stun_ticks,
            combo,
            combo_ticks,
            sprint_ticks,
            pull_ticks,
        ] = read_row(before.row(), bits)?;
        let body = MoveState {
            position: Point::new(x & 0xffff, y & 0xffff),
            facing: Angle(facing as u8),
            dash_direction: Angle(dash_direction as u8),
            active_move: Move::ALL.get(active_move as usize).map(|&kind| ActiveMove { kind, ticks_left: left as u8 }),
            cooldowns: cooldowns.map(|ticks| ticks as u16),
            slow_ticks: slow_ticks as u8,
            stun_ticks: stun_ticks as u8,
            sprint_ticks: sprint_ticks as u8,
            pull_ticks: pull_ticks as u8,
            combo: combo as u8,
            combo_ticks: combo_ticks as u8,
        };
        Ok(Self { tick: tick as u32, acked_input: u16::try_from(acked_input).ok(), body })
    }

    /// Returns the baseline that a thing new to the client is delta-encoded against.
    pub fn baseline(&self, id: ThingId) -> Thing {
        quantised(Thing { id, position: self.body.position, pose_tick: self.tick, ..Thing::default() })
    }

    fn row(&self) -> [i32; 18] {
        let MoveState { position, facing, dash_direction, active_move, cooldowns, slow_ticks, stun_ticks, .. } =
            self.body;
        let (active_move, left) =
            active_move.map_or((ABSENT, 0), |active| (active.kind as i32, active.ticks_left.into()));
        [
            self.tick as i32,
            self.acked_input.map_or(ABSENT, i32::from),
            position.x,
            position.y,
            facing.0.into(),
            dash_direction.0.into(),
            active_move,
            left,
            cooldowns[0].into(),
            cooldowns[1].into(),
            cooldowns[2].into(),
            cooldowns[3].into(),
            slow_ticks.into(),
            stun_ticks.into(),
            self.body.combo.into(),
            self.body.combo_ticks.into(),
            self.body.sprint_ticks.into(),
            self.body.pull_ticks.into(),
        ]
    }
}

/// Returns the thing as the client will decode it, with its position rounded down to a pixel.
pub(crate) fn quantised(thing: Thing) -> Thing {
    Thing { position: thing.position.floor_to_pixel(), ..thing }
}

pub(crate) fn write_thing(thing: &Thing, before: &Thing, bits: &mut BitWriter) {
    if thing == before { bits.write_number(0) } else { write_row(thing_row(thing), thing_row(before), bits) }
}

/// Returns the number of bits that [`write_thing`] writes.
pub(crate) fn thing_bits(thing: &Thing, before: &Thing) -> usize {
    if thing == before {
        number_bits(0)
    } else {
        row_deltas(thing_row(thing), thing_row(before)).map(number_bits).sum()
    }
}

pub(crate) fn read_thing(before: &Thing, bits: &mut BitReader) -> Result<Thing, Malformed> {
    let [x, y, angle, pose, pose_tick, health_lost, flags, archetype] = read_row(thing_row(before), bits)?;
    Ok(Thing {
        id: before.id,
        archetype: ArchetypeId(archetype as u16),
        position: Point::new((x & 0xfff) * PIXEL, (y & 0xfff) * PIXEL),
        angle: Angle(angle as u8),
        pose: Pose::ALL.get(pose as usize).copied().unwrap_or_default(),
        pose_tick: pose_tick as u32,
        health_lost: health_lost as u8,
        flags: StatusFlags::from_bits_retain(flags as u16),
    })
}

fn thing_row(thing: &Thing) -> [i32; 8] {
    let Thing { id: _, archetype, position, angle, pose, pose_tick, health_lost, flags } = *thing;
    let (x, y) = (position.x / PIXEL, position.y / PIXEL);
    [x, y, angle.0.into(), pose as i32, pose_tick as i32, health_lost.into(), flags.bits().into(), archetype.0.into()]
}

fn write_row<const N: usize>(row: [i32; N], before: [i32; N], bits: &mut BitWriter) {
    for number in row_deltas(row, before) {
        bits.write_number(number);
    }
}

/// Returns the numbers that encode a row: a column count, then each column's zigzag delta. Rows put their most volatile
/// columns first, so that the unchanged tail can be omitted.
fn row_deltas<const N: usize>(row: [i32; N], before: [i32; N]) -> impl Iterator<Item = u32> {
    let columns = (0..N).rfind(|&column| row[column] != before[column]).map_or(0, |last| last + 1);
    let changes = (0..columns).map(move |column| zigzag(row[column].wrapping_sub(before[column])));
    [columns as u32].into_iter().chain(changes)
}

fn read_row<const N: usize>(mut row: [i32; N], bits: &mut BitReader) -> Result<[i32; N], Malformed> {
    for column in 0..bits.read_number()? {
        let change = bits.read_signed()?;
        // Skip unknown columns, which a later release may add.
        if let Some(value) = row.get_mut(column as usize) {
            *value = value.wrapping_add(change);
        }
    }
    Ok(row)
}
