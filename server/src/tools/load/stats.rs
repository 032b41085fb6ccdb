//! The statistics that a load test's clients collect.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;

const LOG_INTERVAL_SECS: u64 = 10;

/// A load test's JSON report. Keys may be added but never removed. The means and the snapshot gap exclude the ramp-up
/// and the warm-up.
#[derive(Debug, Serialize)]
pub struct LoadReport {
    /// The peak number of players logged in at once.
    pub players_peak: u32,
    /// The mean number of players alive inside a run.
    pub players_alive_mean: f64,
    /// The number of results received: one for each player of each run.
    pub runs_finished: u32,
    pub errors: u32,
    /// The mean bytes received per player per second, including framing and encryption.
    pub down_bytes_per_s: f64,
    pub up_bytes_per_s: f64,
    /// The 99th percentile of the time between one client's consecutive snapshots.
    pub snapshot_gap_p99_ms: u64,
}

#[derive(Default)]
pub(super) struct Counts {
    pub online: u32,
    pub alive: u32,
    pub runs_finished: u32,
    peak_online: u32,
    errors: u32,
    pub measured: Measurements,
}

/// The measurements that are reset after the ramp-up and warm-up, so that the report excludes both.
#[derive(Default)]
pub(super) struct Measurements {
    pub bytes_down: u64,
    pub bytes_up: u64,
    /// A histogram of the time between snapshots: the count for each gap, in milliseconds.
    snapshot_gaps: BTreeMap<u64, u64>,
    seconds: u64,
    /// The seconds spent logged in, summed over all players. `alive_seconds` is the same for time alive in a run.
    online_seconds: u64,
    alive_seconds: u64,
}

impl Measurements {
    /// Returns the longest gap between snapshots, ignoring the longest 1 % of them.
    fn snapshot_gap_p99_ms(&self) -> u64 {
        let mut to_ignore = self.snapshot_gaps.values().sum::<u64>() / 100;
        for (&gap_ms, &count) in self.snapshot_gaps.iter().rev() {
            if count > to_ignore {
                return gap_ms;
            }
            to_ignore -= count;
        }
        0
    }
}

#[derive(Clone, Default)]
pub(super) struct LoadStats(Arc<Mutex<Counts>>);

impl LoadStats {
    pub fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock()
    }

    pub fn record_login(&self) {
        let mut counts = self.counts();
        counts.online += 1;
        counts.peak_online = counts.peak_online.max(counts.online);
    }

    pub fn record_failure(&self, error: &anyhow::Error) {
        tracing::warn!("a player failed: {error:#}");
        self.counts().errors += 1;
    }

    pub fn record_snapshot_gap(&self, gap: Duration) {
        *self.counts().measured.snapshot_gaps.entry(gap.as_millis() as u64).or_default() += 1;
    }

    pub fn start_measuring(&self) {
        self.counts().measured = Measurements::default();
    }

    /// Samples the player counts. Must be called once per second.
    pub fn sample(&self) {
        let Counts { online, alive, runs_finished, measured, .. } = &mut *self.counts();
        measured.seconds += 1;
        measured.online_seconds += u64::from(*online);
        measured.alive_seconds += u64::from(*alive);
        if measured.seconds.is_multiple_of(LOG_INTERVAL_SECS) {
            tracing::info!("{online} players, {alive} alive in runs, {runs_finished} results");
        }
    }

    pub fn report(&self) -> LoadReport {
        let Counts { peak_online: peak, runs_finished, errors, ref measured, .. } = *self.counts();
        let mean =
            |total: u64, count: u64| if count == 0 { 0.0 } else { (10.0 * total as f64 / count as f64).round() / 10.0 };
        LoadReport {
            players_peak: peak,
            players_alive_mean: mean(measured.alive_seconds, measured.seconds),
            runs_finished,
            errors,
            down_bytes_per_s: mean(measured.bytes_down, measured.online_seconds),
            up_bytes_per_s: mean(measured.bytes_up, measured.online_seconds),
            snapshot_gap_p99_ms: measured.snapshot_gap_p99_ms(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_99th_percentile_ignores_one_gap_in_a_hundred() {
        let p99 = |gaps: &[(u64, u64)]| {
            Measurements { snapshot_gaps: gaps.iter().copied().collect(), ..Measurements::default() }
                .snapshot_gap_p99_ms()
        };
        assert_eq!(p99(&[]), 0);
        assert_eq!(p99(&[(67, 99), (500, 1)]), 67);
        assert_eq!(p99(&[(67, 98), (200, 1), (500, 1)]), 200);
    }
}
