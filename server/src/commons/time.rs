//! The commons' time. It counts beats that ran, so a suspended server times nobody out.

use std::time::Duration;

pub(super) const BEATS_A_SECOND: u64 = 4;
pub(crate) const BEAT: Duration = Duration::from_millis(1000 / BEATS_A_SECOND);

/// Beats since the server started.
pub(super) type Beats = u64;

pub(super) const fn seconds(count: u64) -> Beats {
    count * BEATS_A_SECOND
}
