//! `PvpState`: when and where rivals can hit or hear a hero. All of it runs on the server's clock.

use std::ops::Range;

use protocol::{Move, MoveState, Point};

use crate::content::TICK_RATE;
use crate::modes::dungeon::combat::rewind::RewindBuffer;
use crate::modes::dungeon::world::digest_fields;

/// How long a hero is audible to rivals after it uses a move, takes damage or falls.
const NOISE_TICKS: u32 = TICK_RATE / 2;

#[derive(Debug)]
pub(crate) struct PvpState {
    /// The hero's position on each recent tick, or `None` for a tick on which rivals could not hit it.
    history: RewindBuffer<Option<Point>>,
    /// The ticks on which the hero's last dash makes rivals' attacks miss. Late inputs can make the dash last longer,
    /// but do not extend this range.
    pub iframes: Range<u32>,
    /// The tick from which a dodge can give i-frames against rivals again.
    pub dodge_ready_at: u32,
    /// The tick until which rivals cannot hit the hero, after the Rebirth stat saved it or it stood up without help.
    pub invulnerable_until: u32,
    /// The tick until which rivals in earshot hear the hero.
    pub audible_until: u32,
}

digest_fields!(PvpState { history, iframes, dodge_ready_at, invulnerable_until, audible_until });

impl PvpState {
    pub fn new(position: Point) -> Self {
        Self {
            history: RewindBuffer::new(Some(position)),
            iframes: 0..0,
            dodge_ready_at: 0,
            invulnerable_until: 0,
            audible_until: 0,
        }
    }

    /// Returns the hero's position at `tick`, or `None` if it had i-frames against rivals then.
    pub fn hittable_position(&self, body: &MoveState, tick: u32, now: u32) -> Option<Point> {
        self.history.at(tick, now).unwrap_or_else(|| self.hittable_position_now(body, now))
    }

    pub fn record(&mut self, body: &MoveState, now: u32) {
        self.history.record(now, self.hittable_position_now(body, now));
    }

    /// Clears the rewind buffer, so that no rival's attack can be rewound to an earlier position.
    pub fn clear_history(&mut self) {
        self.history = RewindBuffer::new(None);
    }

    pub fn make_noise(&mut self, now: u32) {
        self.audible_until = now + NOISE_TICKS;
    }

    fn hittable_position_now(&self, body: &MoveState, now: u32) -> Option<Point> {
        let is_dashing = matches!(body.current_move(), Some(Move::Dodge | Move::Skill));
        let has_iframes = is_dashing && self.iframes.contains(&now) || now < self.invulnerable_until;
        (!has_iframes).then_some(body.position)
    }
}
