//! A squad's progress up the Tower: checkpoints, boss retries, defeat penalties and ranks.

use protocol::LandingKind;

use super::floor::Floor;
use crate::content::Content;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The last floor cleared, or the safe floor that the squad is resting on.
    pub floor: Floor,
    /// The tokens that each member has earned in this climb, not counting floors lost in a return to the checkpoint.
    pub tokens_earned: u64,
    /// The value of `tokens_earned` at the last checkpoint.
    pub checkpoint_tokens: u64,
    /// Whether the squad has already lost once to the boss on the next floor.
    pub is_retrying: bool,
}

/// The penalty for a defeat. Every kind also heals all animals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefeatPenalty {
    /// No penalty yet: the squad can try the boss once more.
    Retry,
    /// The squad loses the floors since the checkpoint.
    Retreat,
    /// The squad loses the floors since the checkpoint, and must wait before it fights again.
    Wipe,
    /// The squad has lost or given up its boss retry. Like `Wipe`, but the server sets this wait separately.
    BossWipe,
}

impl Progress {
    pub const START: Self = Self { floor: Floor::FIRST, tokens_earned: 0, checkpoint_tokens: 0, is_retrying: false };

    pub fn landing_kind(self) -> LandingKind {
        match self.floor {
            Floor::TOP => LandingKind::Summit,
            floor if floor.is_safe() => LandingKind::SafeFloor,
            _ if self.is_retrying => LandingKind::Retry,
            _ => LandingKind::BetweenFights,
        }
    }

    /// Records a win on the next floor. After any boss but the last, the squad moves straight to the safe floor above,
    /// so that the win cannot be lost.
    pub fn record_win(&mut self, content: &Content) {
        let Some(floor) = self.floor.above() else { return };
        self.tokens_earned += u64::from(floor.tokens(content));
        self.floor = floor.above().filter(|next| next.is_safe()).unwrap_or(floor);
        self.is_retrying = false;
        if floor.has_boss() {
            self.checkpoint_tokens = self.tokens_earned;
        }
    }

    /// Records a defeat on the next floor.
    pub fn record_defeat(&mut self) -> DefeatPenalty {
        if self.floor.above().is_some_and(Floor::has_boss) && !self.is_retrying {
            self.is_retrying = true;
            return DefeatPenalty::Retry;
        }
        match self.retreat() {
            DefeatPenalty::Retreat => DefeatPenalty::Wipe,
            worse => worse,
        }
    }

    /// Returns the squad to the checkpoint, which uses up any boss retry.
    pub fn retreat(&mut self) -> DefeatPenalty {
        self.floor = self.floor.checkpoint();
        self.tokens_earned = self.checkpoint_tokens;
        if std::mem::take(&mut self.is_retrying) { DefeatPenalty::BossWipe } else { DefeatPenalty::Retreat }
    }
}

/// Returns a character's letter rank, from its highest floor and `cycles`, the number of times it has cleared floor
/// 100.
pub fn rank(highest: u8, cycles: u32) -> &'static str {
    match (cycles, highest) {
        (2.., _) => "SS",
        (1, _) | (_, 100..) => "S",
        (_, 90..) => "A",
        (_, 70..) => "B",
        (_, 50..) => "C",
        (_, 30..) => "D",
        (_, 10..) => "E",
        _ => "F",
    }
}
