//! A snapshot's header: the tick, the acknowledged input and the hero's exact movement state.

use super::row::{read_row, write_row};
use crate::net::bits::{BitReader, BitWriter};
use crate::net::codec::Malformed;
use crate::world::geometry::{Angle, Point};
use crate::world::movement::{ActiveMove, Move, MoveState};

/// The integer that stands for `None` in the row.
const ABSENT: i32 = -1;
/// The longest interval between snapshots that the prediction follows, in ticks. A longer one was a stall.
const MAX_INTERVAL_TICKS: u32 = 4;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Header {
    pub tick: u32,
    /// The sequence number of the last input that the server applied.
    pub acked_input: Option<u8>,
    pub body: MoveState,
    /// The ticks since the previous snapshot, from 1 to `MAX_INTERVAL_TICKS`.
    pub interval: u32,
    /// How far the hero has moved since the previous snapshot.
    step: Point,
}

impl Header {
    /// Returns the header that follows this one.
    pub fn followed_by(&self, tick: u32, acked_input: Option<u8>, body: MoveState) -> Self {
        let interval = tick.wrapping_sub(self.tick).clamp(1, MAX_INTERVAL_TICKS);
        Self { tick, acked_input, body, interval, step: body.position - self.body.position }
    }

    pub fn write(&self, previous: &Self, bits: &mut BitWriter) {
        write_row(self.row(), previous.predict_next().row(), bits);
    }

    pub fn read(previous: &Self, bits: &mut BitReader) -> Result<Self, Malformed> {
        let [
            x,
            y,
            facing,
            active_move,
            ticks_left,
            dash_direction,
            combo,
            combo_ticks,
            cooldowns @ ..,
            acked_input,
            tick,
            slow_ticks,
            stun_ticks,
            sprint_ticks,
            pull_ticks,
        ] = read_row(previous.predict_next().row(), bits)?;
        let active_move = Move::ALL.get(active_move as usize);
        let body = MoveState {
            position: Point::new(x, y).wrapped_to_map(),
            facing: Angle(facing as u8),
            dash_direction: Angle(dash_direction as u8),
            active_move: active_move.map(|&kind| ActiveMove { kind, ticks_left: ticks_left as u8 }),
            cooldowns: cooldowns.map(|ticks| ticks as u16),
            slow_ticks: slow_ticks as u8,
            stun_ticks: stun_ticks as u8,
            sprint_ticks: sprint_ticks as u8,
            pull_ticks: pull_ticks as u8,
            combo: combo as u8,
            combo_ticks: combo_ticks as u8,
        };
        Ok(previous.followed_by(tick as u32, u8::try_from(acked_input).ok(), body))
    }

    /// Returns the header that would follow if the hero kept its course, and its timers ran down.
    fn predict_next(&self) -> Self {
        let mut body = self.body;
        body.position += self.step;
        for _ in 0..self.interval {
            body.count_down();
        }
        let acked_input = self.acked_input.map(|sequence| sequence.wrapping_add(self.interval as u8));
        self.followed_by(self.tick.wrapping_add(self.interval), acked_input, body)
    }

    /// Returns the columns, with those that change together next to each other.
    fn row(&self) -> [i32; 18] {
        let body = &self.body;
        [
            body.position.x,
            body.position.y,
            body.facing.0.into(),
            body.active_move.map_or(ABSENT, |active| active.kind as i32),
            body.active_move.map_or(0, |active| active.ticks_left.into()),
            body.dash_direction.0.into(),
            body.combo.into(),
            body.combo_ticks.into(),
            body.cooldowns[0].into(),
            body.cooldowns[1].into(),
            body.cooldowns[2].into(),
            body.cooldowns[3].into(),
            self.acked_input.map_or(ABSENT, i32::from),
            self.tick as i32,
            body.slow_ticks.into(),
            body.stun_ticks.into(),
            body.sprint_ticks.into(),
            body.pull_ticks.into(),
        ]
    }
}
