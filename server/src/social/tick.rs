//! The social tick, which times queues, invitations and grace periods. Only ticks that ran are counted, so a suspended
//! server times nobody out.

use std::time::Duration;

pub(crate) const TICKS_PER_SECOND: u64 = 4;
pub(crate) const SOCIAL_TICK_INTERVAL: Duration = Duration::from_millis(1000 / TICKS_PER_SECOND);

/// A duration in social ticks, or a time in social ticks since the server started.
pub(crate) type Ticks = u64;

pub(crate) const fn seconds(count: u64) -> Ticks {
    count * TICKS_PER_SECOND
}
