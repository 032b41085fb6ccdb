//! The idle timeouts and presence checks of Tower squads. The climbs themselves are in the store.

use std::collections::BTreeMap;

use crate::social::tick::{SocialTicks, secs_to_ticks};
use crate::store::ClimbId;

/// How long a squad member may be disconnected before they lose their ready flag and, if they lead, the leadership.
pub(super) const ABSENCE_TIMEOUT_TICKS: SocialTicks = secs_to_ticks(8);
/// How long a squad may do nothing between safe floors before it is sent back to its checkpoint.
const IDLE_TIMEOUT_TICKS: SocialTicks = secs_to_ticks(6 * 60);
/// The delay before a timer fires again after its job has failed.
const RETRY_TICKS: SocialTicks = secs_to_ticks(1);

#[derive(PartialEq, Eq)]
struct PresenceCheck {
    due: SocialTicks,
    climb: ClimbId,
}

#[derive(Default)]
pub(super) struct SquadTimers {
    /// The tick of each squad's last action.
    last_active: BTreeMap<ClimbId, SocialTicks>,
    /// The scheduled checks for squad members who have quit or stayed disconnected.
    presence_checks: Vec<PresenceCheck>,
}

impl SquadTimers {
    pub fn record_activity(&mut self, climb: ClimbId, now: SocialTicks) {
        self.last_active.insert(climb, now);
    }

    /// Schedules a presence check because a member has connected or disconnected. Also starts the squad's idle timer if
    /// it is not running, as after a server restart.
    pub fn record_presence_change(&mut self, climb: ClimbId, now: SocialTicks) {
        self.last_active.entry(climb).or_insert(now);
        self.schedule_presence_check(climb, now + ABSENCE_TIMEOUT_TICKS);
    }

    pub fn schedule_presence_check(&mut self, climb: ClimbId, due: SocialTicks) {
        let check = PresenceCheck { due, climb };
        if !self.presence_checks.contains(&check) {
            self.presence_checks.push(check);
        }
    }

    pub fn retry_presence_check(&mut self, climb: ClimbId, now: SocialTicks) {
        self.schedule_presence_check(climb, now + RETRY_TICKS);
    }

    /// Makes the idle timer fire again after `RETRY_TICKS`, unless the squad has acted meanwhile.
    pub fn retry_idle(&mut self, climb: ClimbId, now: SocialTicks) {
        self.last_active.entry(climb).or_insert((now + RETRY_TICKS).saturating_sub(IDLE_TIMEOUT_TICKS));
    }

    pub fn take_idle(&mut self, now: SocialTicks) -> Vec<ClimbId> {
        self.last_active
            .extract_if(.., |_, last_active| now >= *last_active + IDLE_TIMEOUT_TICKS)
            .map(|(climb, _)| climb)
            .collect()
    }

    pub fn take_presence_checks(&mut self, now: SocialTicks) -> Vec<ClimbId> {
        self.presence_checks.extract_if(.., |check| now >= check.due).map(|check| check.climb).collect()
    }
}
