//! How far a squad has got, and where each win or loss takes it.

use protocol::Prospect;

use super::floor::Floor;
use crate::content::Content;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ascent {
    /// The last one cleared, or the safe floor that the squad rests on.
    pub floor: Floor,
    /// What the run has paid each member, and what it had at the checkpoint.
    pub tally: u64,
    pub saved_tally: u64,
    /// Whether the boss above has wiped the squad once.
    pub is_retrying: bool,
}

/// What a defeat costs. Every animal is healed by each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setback {
    /// Nothing yet: the boss can be tried once more.
    Retry,
    /// The floors since the checkpoint.
    Retreat,
    /// Those, and the wait after a wipe.
    Wipe,
    /// Those, and the wait after a boss.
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

    /// Wins the floor above. A boss's leads straight on to the safe floor, so that its defeat is never lost.
    pub fn clear(&mut self, content: &Content) {
        let Some(floor) = self.floor.above() else { return };
        self.tally += u64::from(floor.tokens(content));
        (self.floor, self.is_retrying) = (floor.above().filter(|next| next.is_safe()).unwrap_or(floor), false);
        if floor.has_boss() {
            self.saved_tally = self.tally;
        }
    }

    /// Loses the floor above.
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

    /// Goes back to the checkpoint, which spends any retry.
    pub fn retreat(&mut self) -> Setback {
        (self.floor, self.tally) = (self.floor.checkpoint(), self.saved_tally);
        if std::mem::take(&mut self.is_retrying) { Setback::BossWipe } else { Setback::Retreat }
    }
}

/// The best that a character has earned.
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
