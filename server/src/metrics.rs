//! The server's Prometheus metrics. They do nothing unless a recorder is installed, and the client installs none.

use std::time::Duration;

use metrics::{Histogram, counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram};
use protocol::RejectReason;

const TICK_LATENESS: &str = "blackthorn_tick_lateness_seconds";
const REFUSALS: &str = "blackthorn_refusals_total";
const STORE_FAILURES: &str = "blackthorn_store_failures_total";
const INSTANCE_FAILURES: &str = "blackthorn_breakdowns_total";
const LAST_BACKUP: &str = "blackthorn_last_backup_timestamp_seconds";

/// Registers the metrics' descriptions, and initialises the failure counters so that they are exported at zero.
pub(crate) fn describe() {
    describe_histogram!(TICK_LATENESS, "How long after its time each tick began");
    describe_counter!(REFUSALS, "Connections and requests refused, by the limit that they passed");
    describe_counter!(STORE_FAILURES, "Jobs that the database could not do");
    describe_counter!(INSTANCE_FAILURES, "Runs that ended in a panic or could not start");
    describe_gauge!(LAST_BACKUP, "When the newest automatic backup was made");
    [STORE_FAILURES, INSTANCE_FAILURES].into_iter().for_each(|name| counter!(name).increment(0));
}

/// The histogram of how late each tick starts.
pub(crate) struct TickLateness(Histogram);

impl TickLateness {
    pub fn new() -> Self {
        Self(histogram!(TICK_LATENESS))
    }

    /// Records a tick's lateness, and that of each tick that was skipped, up to one second's worth.
    pub fn record(&self, lateness: Duration, period: Duration) {
        let ticks = std::iter::successors(Some(lateness), |lateness| lateness.checked_sub(period));
        ticks.take(30).for_each(|lateness| self.0.record(lateness));
    }
}

pub(crate) fn limit_exceeded(limit: &'static str) {
    counter!(REFUSALS, "limit" => limit).increment(1);
}

pub(crate) fn connection_rejected(reason: RejectReason) {
    limit_exceeded(match reason {
        RejectReason::Full => "connections",
        RejectReason::Crowded => "address_connections",
        RejectReason::Hasty => "address_connects",
        RejectReason::Slow => "handshake",
        RejectReason::TooLong => "frame",
        _ => "garbled",
    });
}

pub(crate) fn store_failed() {
    counter!(STORE_FAILURES).increment(1);
}

pub(crate) fn instance_failed() {
    counter!(INSTANCE_FAILURES).increment(1);
}

pub(crate) fn backed_up(unix_time: Duration) {
    gauge!(LAST_BACKUP).set(unix_time.as_secs() as f64);
}
