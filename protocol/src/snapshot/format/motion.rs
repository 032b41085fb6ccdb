//! Dead reckoning: both ends move a thing along its last known course, until the server corrects its position. Both
//! also remove a telegraph or an effect when its time is up.

use super::header::Header;
use crate::world::entity::Thing;
use crate::world::geometry::{PIXEL, Point, TILE};

/// A velocity's units in one world unit per tick.
const VELOCITY_SCALE: i32 = 16;
/// The highest speed along an axis, in world units per tick. Anything faster has teleported.
const MAX_SPEED: i32 = TILE;
/// The longest that a course is followed or averaged, in ticks.
const MAX_COURSE_TICKS: u32 = 1 << 12;

/// A position that the server has sent, rounded down to a pixel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Correction {
    pub position: Point,
    /// Whether the thing is expected to move on from there.
    pub is_moving: bool,
}

/// A thing's course and lifetime. The velocity is never sent: it is the mean between the last two corrections.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    origin: Point,
    origin_tick: u32,
    velocity: Point,
    lifetime_ticks: Option<u16>,
}

impl Motion {
    pub fn at_rest(position: Point, tick: u32, lifetime_ticks: Option<u16>) -> Self {
        Self { origin: position, origin_tick: tick, velocity: Point::default(), lifetime_ticks }
    }

    /// Moves `thing` to where it is predicted to be on `tick`. Returns whether it still exists.
    #[inline]
    pub fn advance(&self, thing: &mut Thing, tick: u32) -> bool {
        if self.is_moving() {
            thing.position = self.position_at(tick);
        }
        self.lifetime_ticks.is_none_or(|ticks| tick < thing.pose_tick.saturating_add(ticks.into()))
    }

    #[inline]
    pub fn is_moving(&self) -> bool {
        self.velocity != Point::default()
    }

    /// Returns the predicted position, rounded down to a pixel.
    #[inline]
    fn position_at(&self, tick: u32) -> Point {
        // The true origin was somewhere within its pixel, so the course starts from the middle of that.
        let travelled = |speed: i32| speed * self.ticks_until(tick) / VELOCITY_SCALE + PIXEL / 2;
        let position = self.origin + Point::new(travelled(self.velocity.x), travelled(self.velocity.y));
        position.wrapped_to_map().floor_to_pixel()
    }

    pub fn correct(&mut self, Correction { position, is_moving }: Correction, header: &Header) {
        let offset = position - self.origin;
        // A thing that was at rest has set off since the previous snapshot, and not since its last correction.
        let ticks = if self.is_moving() { self.ticks_until(header.tick).max(1) } else { header.interval as i32 };
        *self = Self::at_rest(position, header.tick, self.lifetime_ticks);
        if is_moving && offset.x.abs().max(offset.y.abs()) <= MAX_SPEED * ticks {
            self.velocity = Point::new(offset.x * VELOCITY_SCALE / ticks, offset.y * VELOCITY_SCALE / ticks);
        }
    }

    #[inline]
    fn ticks_until(&self, tick: u32) -> i32 {
        tick.wrapping_sub(self.origin_tick).min(MAX_COURSE_TICKS) as i32
    }
}
