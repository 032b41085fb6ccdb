//! A squad's progress up the Tower: checkpoints, boss retries, defeat penalties and ranks.

use protocol::Prospect;

use super::floor::Floor;
use crate::content::Content;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ascent {
    /// The last floor cleared, or the safe floor that the squad is resting on.
    pub floor: Floor,
    /// The tokens that the run has paid each member.
    pub tally: u64,
    /// The value of `tokens_earned` at the last checkpoint.
    pub saved_tally: u64,
    /// Whether the boss on the next floor has already wiped the squad once.
    pub is_retrying: bool,
}

/// The penalty for a defeat. Every kind also heals all animals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setback {
    /// No penalty yet: the squad can try the boss once more.
    Retry,
    /// The squad loses the floors since the checkpoint.
    Retreat,
    /// The squad loses those floors and gets the wipe cooldown.
    Wipe,
    /// The squad loses those floors and gets the boss wipe cooldown.
    BossWipe,
}

impl Ascent {
    pub const START: Self = Self { floor: Floor::FIRST, tally: 0, saved_tally: 0, is_retrying: false };

    pub fn prospect(self) -> Prospect {
        match self.floor {
            Floor::TOP => Prospect::Summit,
            floor if floor.is_safe() => Prospect::Rest,
            _ if self.is_retrying => Prospect::Retry,
            _ => Prospect::Onward,
        }
    }

    /// Records a win on the next floor. After a boss the squad moves straight to the safe floor, so that the win cannot
    /// be lost.
    pub fn clear(&mut self, content: &Content) {
        let Some(floor) = self.floor.above() else { return };
        self.tally += u64::from(floor.tokens(content));
        (self.floor, self.is_retrying) = (floor.above().filter(|next| next.is_safe()).unwrap_or(floor), false);
        if floor.has_boss() {
            self.saved_tally = self.tally;
        }
    }

    /// Records a defeat on the next floor.
    pub fn wipe(&mut self) -> Setback {
        if self.floor.above().is_some_and(Floor::has_boss) && !self.is_retrying {
            self.is_retrying = true;
            return Setback::Retry;
        }
        match self.retreat() {
            Setback::Retreat => Setback::Wipe,
            worse => worse,
        }
    }

    /// Returns the squad to the checkpoint, which uses up any boss retry.
    pub fn retreat(&mut self) -> Setback {
        (self.floor, self.tally) = (self.floor.checkpoint(), self.saved_tally);
        if std::mem::take(&mut self.is_retrying) { Setback::BossWipe } else { Setback::Retreat }
    }
}

/// Returns a character's letter rank, from its highest floor and completed cycles.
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
