//! `BattleTicks`: a duration in a Tower battle.

use protocol::BATTLE_TICK_MS;
use serde::Deserialize;

/// A duration in Tower battle ticks (tenths of a second), written in milliseconds. It is clamped to between one tick
/// and an hour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "u32")]
pub struct BattleTicks(pub u32);

impl BattleTicks {
    pub const PER_SECOND: u32 = 1000 / BATTLE_TICK_MS;
}

impl From<u32> for BattleTicks {
    fn from(milliseconds: u32) -> Self {
        Self(milliseconds.div_ceil(BATTLE_TICK_MS).clamp(1, 60 * 60 * Self::PER_SECOND))
    }
}

impl std::fmt::Display for BattleTicks {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.0 / Self::PER_SECOND, self.0 % Self::PER_SECOND) {
            (seconds, 0) => write!(formatter, "{seconds} s"),
            (seconds, tenths) => write!(formatter, "{seconds}.{tenths} s"),
        }
    }
}
