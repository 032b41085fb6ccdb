//! The idle timeouts and presence checks of Tower squads. The runs themselves are in the store.

use std::collections::BTreeMap;

use super::time::{Beats, seconds};
use crate::store::ClimbId;

/// How long a member may be disconnected before the squad continues without them.
pub(super) const ABSENCE: Beats = seconds(8);
const IDLE: Beats = seconds(6 * 60);
/// The delay before a timer fires again after its job has failed.
const RETRY: Beats = seconds(1);

#[derive(Default)]
pub(super) struct Vigils {
    /// The tick of each squad's last action.
    stirred: BTreeMap<ClimbId, Beats>,
    /// The scheduled checks of who is connected: the due tick and the squad.
    rolls: Vec<(Beats, ClimbId)>,
}

impl Vigils {
    pub fn stir(&mut self, climb: ClimbId, now: Beats) {
        self.stirred.insert(climb, now);
    }

    /// Schedules a presence check because a member has connected or disconnected. After a server restart, this also
    /// starts the squad's idle timer.
    pub fn note_a_change(&mut self, climb: ClimbId, now: Beats) {
        self.stirred.entry(climb).or_insert(now);
        self.call_roll_at(climb, now + ABSENCE);
    }

    pub fn call_roll_at(&mut self, climb: ClimbId, due: Beats) {
        if !self.rolls.contains(&(due, climb)) {
            self.rolls.push((due, climb));
        }
    }

    pub fn retry_roll(&mut self, climb: ClimbId, now: Beats) {
        self.call_roll_at(climb, now + RETRY);
    }

    /// Makes the idle timer fire again after `RETRY_TICKS`, unless the squad has acted meanwhile.
    pub fn retry_idle(&mut self, climb: ClimbId, now: Beats) {
        self.stirred.entry(climb).or_insert((now + RETRY).saturating_sub(IDLE));
    }

    pub fn take_idle(&mut self, now: Beats) -> Vec<ClimbId> {
        self.stirred.extract_if(.., |_, stirred| now >= *stirred + IDLE).map(|(climb, _)| climb).collect()
    }

    pub fn take_rolls(&mut self, now: Beats) -> Vec<ClimbId> {
        self.rolls.extract_if(.., |(due, _)| now >= *due).map(|(_, climb)| climb).collect()
    }
}
