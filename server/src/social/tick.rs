//! The social tick, which times queues, invitations and grace periods. Only ticks that ran are counted, so a suspended
//! server times nobody out.

use std::time::Duration;

/// Requests are served at once, and every timeout is in whole seconds. A higher rate would only wake an idle server.
pub(crate) const SOCIAL_TICKS_PER_SECOND: u64 = 2;
pub(crate) const SOCIAL_TICK_INTERVAL: Duration = Duration::from_millis(1000 / SOCIAL_TICKS_PER_SECOND);

/// A duration in social ticks, or a time in social ticks since the server started.
pub(crate) type SocialTicks = u64;

pub(crate) const fn secs_to_ticks(count: u64) -> SocialTicks {
    count * SOCIAL_TICKS_PER_SECOND
}
