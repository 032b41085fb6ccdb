//! Capacity and soak tests on one core: the server is pinned to the first core, and `load` to the second.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::fs::{Advice, fadvise};
use serde_json::{Value, json};

use crate::process::{ServerBinary, ServerProcess};
use crate::socket_floor;

const MEMORY_METRIC: &str = "process_resident_memory_bytes";
const CPU_METRIC: &str = "blackthorn_cpu_milliseconds_total";
const TICKS_METRIC: &str = "blackthorn_tick_lateness_seconds_count";
const ON_TIME_TICKS_METRIC: &str = "blackthorn_tick_lateness_seconds_bucket{le=\"0.01\"}";
const SNAPSHOT_GAP_KEY: &str = "snapshot_gap_p99_ms";
/// The number of players, in a separate process, that measure snapshot gaps. The main load saturates its core and reads
/// its snapshots late.
const PROBE_PLAYERS: u32 = 8;
/// The metrics that a soak test watches, each with the maximum ratio of its mean in the test's last quarter to its mean
/// in the second quarter.
const MAX_GROWTH: [(&str, f64); 3] = [(MEMORY_METRIC, 1.05), ("blackthorn_tasks", 1.05), ("process_open_fds", 1.02)];

/// A server's metrics at one instant.
pub(crate) struct MetricsSample {
    time: Instant,
    values: BTreeMap<String, f64>,
}

impl MetricsSample {
    pub fn take(server: &ServerProcess) -> Result<Self> {
        Ok(Self { time: Instant::now(), values: server.metrics()? })
    }

    /// Returns the percentage of ticks since `earlier` that began within 10 ms of their schedule.
    pub fn on_time_ticks_percent(&self, earlier: &Self) -> f64 {
        round_to_hundredths(
            100.0 * self.increase_since(earlier, ON_TIME_TICKS_METRIC) / self.increase_since(earlier, TICKS_METRIC),
        )
    }

    /// Returns the processor use since `earlier`, as a percentage of one core.
    pub fn cpu_percent(&self, earlier: &Self) -> f64 {
        round_to_hundredths(self.increase_since(earlier, CPU_METRIC) / 10.0 / (self.time - earlier.time).as_secs_f64())
    }

    fn increase_since(&self, earlier: &Self, name: &str) -> f64 {
        self.values.get(name).unwrap_or(&0.0) - earlier.values.get(name).unwrap_or(&0.0)
    }
}

pub(crate) fn round_to_hundredths(value: f64) -> f64 {
    (100.0 * value).round() / 100.0
}

/// Returns how long `load` takes to get all its players into runs.
fn ramp_up_time(players: u32) -> Duration {
    Duration::from_millis(5) * players + Duration::from_secs(5)
}

/// Drops a binary from the page cache, as after a boot. Otherwise Linux maps nearly all of a newly written binary, used
/// or not, which inflates resident memory.
pub fn evict_from_page_cache(binary: &Path) -> Result<()> {
    let file = File::open(binary).with_context(|| format!("cannot open {}", binary.display()))?;
    file.sync_all()?;
    Ok(fadvise(&file, 0, None, Advice::DontNeed)?)
}

/// Runs one load on a new server. Returns `load`'s report, plus the server's measurements from the end of the ramp-up.
pub fn measure(binary: &ServerBinary, players: u32, duration: Duration) -> Result<Value> {
    let floor_before_us = socket_floor::measure()?;
    let server = binary
        .pinned(0)
        .serve(&format!("--data-dir for-{players} --max-connections {}", players + 2 * PROBE_PLAYERS))?;
    sleep(Duration::from_secs(3));
    let idle = server.metrics()?[MEMORY_METRIC] / 1e6;
    let load = binary.pinned(1).start_load(&server, players, (ramp_up_time(players) + duration).as_secs() + 1)?;
    sleep(ramp_up_time(players));
    let probes = binary.pinned(1).start_load(&server, PROBE_PLAYERS, duration.as_secs())?;
    let start = MetricsSample::take(&server)?;
    sleep(duration);
    let end = MetricsSample::take(&server)?;
    let mut load_report = load.wait_for_report()?;
    let probe_report = probes.wait_for_report()?;
    ensure!(probe_report["errors"] == 0, "some probe players failed: {probe_report}");
    load_report["crowd_gap_p99_ms"] =
        std::mem::replace(&mut load_report[SNAPSHOT_GAP_KEY], probe_report[SNAPSHOT_GAP_KEY].clone());
    load_report["idle_mb"] = round_to_hundredths(idle).into();
    load_report["peak_mb"] = round_to_hundredths(server.peak_memory_mb()?).into();
    load_report["ticks_within_10_ms_percent"] = end.on_time_ticks_percent(&start).into();
    load_report["cpu_percent"] = end.cpu_percent(&start).into();
    server.stop()?;
    let player_us = 1e4 * end.cpu_percent(&start) / f64::from(players);
    let floor_us = f64::midpoint(floor_before_us, socket_floor::measure()?);
    load_report["cpu_us_per_player_s"] = player_us.round().into();
    load_report["floor_us_per_player_s"] = floor_us.round().into();
    load_report["player_times_floor"] = round_to_hundredths(player_us / floor_us).into();
    Ok(load_report)
}

/// Runs a soak test: `load_players` stay throughout, another tenth join and leave every minute, and backups rotate.
/// Reports each minute, and fails if memory, tasks or open files grow.
pub fn soak(binary: &ServerBinary, load_players: u32, minutes: u32, mut report: impl FnMut(Value)) -> Result<()> {
    ensure!(minutes >= 4, "a soak test compares its quarters, so it needs a minimum of 4 minutes");
    let server = binary.pinned(0).serve("--backup-minutes 5 --backups-kept 2 --replay-mb 64")?;
    let load = binary.pinned(1).start_load(&server, load_players, u64::from(minutes) * 60 + 30)?;
    let began = Instant::now();
    let mut samples = Vec::new();
    for minute in 1..=minutes {
        let churn_report =
            binary.pinned(1).start_load(&server, load_players.div_ceil(80) * 8, 30)?.wait_for_report()?;
        ensure!(churn_report["errors"] == 0, "some players who joined in minute {minute} failed: {churn_report}");
        sleep((Duration::from_secs(60) * minute).saturating_sub(began.elapsed()));
        let metrics = server.metrics()?;
        let sample @ [memory, tasks, files] = MAX_GROWTH.map(|(name, _)| metrics[name]);
        report(json!({ "minute": minute, "mb": round_to_hundredths(memory / 1e6), "tasks": tasks, "files": files }));
        samples.push(sample);
    }
    let load_report = load.wait_for_report()?;
    ensure!(load_report["errors"] == 0, "some players of the main load failed: {load_report}");
    report(load_report);
    server.stop()?;
    report(binary.run("check")?.trim().into());
    let quarter = samples.len() / 4;
    for (column, (name, allowed)) in MAX_GROWTH.into_iter().enumerate() {
        let mean = |part: &[[f64; 3]]| part.iter().map(|sample| sample[column]).sum::<f64>() / quarter as f64;
        let early = mean(&samples[quarter..2 * quarter]);
        let late = mean(&samples[samples.len() - quarter..]);
        report(json!({ "meter": name, "second_quarter": early.round(), "last_quarter": late.round() }));
        ensure!(late <= early * allowed, "{name} has grown");
    }
    Ok(())
}
