//! The server's Prometheus metrics. They do nothing unless a recorder is installed, and the client installs none.

use std::time::Duration;

use metrics::{Histogram, counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram};
use protocol::RejectReason;

const TICK_LATENESS: &str = "blackthorn_tick_lateness_seconds";
const REFUSALS: &str = "blackthorn_refusals_total";
const STORE_FAILURES: &str = "blackthorn_store_failures_total";
const INSTANCE_FAILURES: &str = "blackthorn_breakdowns_total";
const WORLD_LINES: &str = "blackthorn_world_lines_total";
const UPDATE_BYTES: &str = "blackthorn_update_bytes_total";
const LAST_BACKUP: &str = "blackthorn_last_backup_timestamp_seconds";

/// The maximum number of samples that one late tick records, for itself and the ticks that were skipped.
const MAX_LATENESS_SAMPLES: usize = 30;

/// A limit that a connection or a request can exceed. Its name is the `limit` label of the refusals counter.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Limit {
    Connections,
    AddressConnections,
    AddressConnects,
    AddressAccounts,
    AddressPasswords,
    AddressRuns,
    /// The handshake timed out.
    Handshake,
    /// A frame was too long.
    Frame,
    /// The client sent malformed data.
    Garbled,
    Messages,
    /// The connection was evicted from a full server.
    Idle,
}

impl From<RejectReason> for Limit {
    fn from(reason: RejectReason) -> Self {
        match reason {
            RejectReason::Full => Self::Connections,
            RejectReason::TooManyFromAddress => Self::AddressConnections,
            RejectReason::RateLimited => Self::AddressConnects,
            RejectReason::HandshakeTimeout => Self::Handshake,
            RejectReason::TooLong => Self::Frame,
            _ => Self::Garbled,
        }
    }
}

/// Registers the metrics' descriptions, and initialises the failure counters so that they are exported at zero.
pub(crate) fn describe() {
    describe_histogram!(TICK_LATENESS, "The delay between each tick's due time and its start");
    describe_counter!(REFUSALS, "Connections and requests refused, by the limit that they exceeded");
    describe_counter!(STORE_FAILURES, "Database jobs that failed");
    describe_counter!(INSTANCE_FAILURES, "Runs that ended in a panic or could not start");
    describe_counter!(WORLD_LINES, "Lines of the World channel, by whether they were sent, received or why dropped");
    describe_counter!(UPDATE_BYTES, "Bytes of the handheld's update that were sent");
    describe_gauge!(LAST_BACKUP, "The time of the newest automatic backup");
    counter!(STORE_FAILURES).increment(0);
    counter!(INSTANCE_FAILURES).increment(0);
}

/// The histogram of how late each tick starts.
pub(crate) struct TickLateness(Histogram);

impl TickLateness {
    pub fn new() -> Self {
        Self(histogram!(TICK_LATENESS))
    }

    /// Records a tick's lateness, and that of each tick that was skipped.
    pub fn record(&self, lateness: Duration, period: Duration) {
        let ticks = std::iter::successors(Some(lateness), |lateness| lateness.checked_sub(period));
        for lateness in ticks.take(MAX_LATENESS_SAMPLES) {
            self.0.record(lateness);
        }
    }
}

pub(crate) fn limit_exceeded(limit: Limit) {
    counter!(REFUSALS, "limit" => <&'static str>::from(limit)).increment(1);
}

pub(crate) fn store_failed() {
    counter!(STORE_FAILURES).increment(1);
}

pub(crate) fn instance_failed() {
    counter!(INSTANCE_FAILURES).increment(1);
}

pub(crate) fn world_line(outcome: &'static str) {
    counter!(WORLD_LINES, "outcome" => outcome).increment(1);
}

pub(crate) fn update_bytes_sent(count: usize) {
    counter!(UPDATE_BYTES).increment(count as u64);
}

pub(crate) fn backed_up(unix_time: Duration) {
    gauge!(LAST_BACKUP).set(unix_time.as_secs() as f64);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_labels_keep_the_names_that_dashboards_use() {
        use Limit::*;
        let limits = [
            Connections,
            AddressConnections,
            AddressConnects,
            AddressAccounts,
            AddressPasswords,
            AddressRuns,
            Handshake,
            Frame,
            Garbled,
            Messages,
            Idle,
        ];
        let expected = "connections address_connections address_connects address_accounts address_passwords \
                        address_runs handshake frame garbled messages idle";
        assert_eq!(limits.map(<&str>::from).join(" "), expected);
    }
}
