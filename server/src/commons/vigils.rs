//! The timers of the Tower's squads. The runs themselves are in the store.

use std::collections::BTreeMap;

use super::time::{Beats, seconds};
use crate::store::ClimbId;

/// How long a member's connection may be down before the squad goes on without them.
pub(super) const ABSENCE: Beats = seconds(8);
const IDLE: Beats = seconds(6 * 60);
/// How soon a timer fires again after its job has failed.
const RETRY: Beats = seconds(1);

#[derive(Default)]
pub(super) struct Vigils {
    /// When each squad last did something.
    stirred: BTreeMap<ClimbId, Beats>,
    /// When to see who is connected, and for which squad.
    rolls: Vec<(Beats, ClimbId)>,
}

impl Vigils {
    pub fn stir(&mut self, climb: ClimbId, now: Beats) {
        self.stirred.insert(climb, now);
    }

    /// A member has come or gone. After a restart, a squad's idle minutes begin with its first.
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

    /// Does nothing if the squad has stirred meanwhile.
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
