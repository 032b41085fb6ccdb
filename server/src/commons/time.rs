//! The social tick, which times queues, invitations and grace periods. Only ticks that ran are counted, so a suspended
//! server times nobody out.

use std::time::Duration;

pub(super) const BEATS_A_SECOND: u64 = 4;
pub(crate) const BEAT: Duration = Duration::from_millis(1000 / BEATS_A_SECOND);

/// A duration in social ticks, or a time in social ticks since the server started.
pub(super) type Beats = u64;

pub(super) const fn seconds(count: u64) -> Beats {
    count * BEATS_A_SECOND
}
