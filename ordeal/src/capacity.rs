//! Capacity and soak tests on one core: the server is pinned to the first core, and `load` to the second.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::fs::{Advice, fadvise};
use serde_json::{Value, json};

use crate::process::{Process, Program};

const MEMORY: &str = "process_resident_memory_bytes";
const CPU: &str = "blackthorn_cpu_milliseconds_total";
const TICKS: &str = "blackthorn_tick_lateness_seconds_count";
const PUNCTUAL_TICKS: &str = "blackthorn_tick_lateness_seconds_bucket{le=\"0.01\"}";
const GAP: &str = "snapshot_gap_p99_ms";
/// The number of players, in a separate process, that measure snapshot gaps. The main load saturates its core and reads
/// its snapshots late.
const WITNESSES: u32 = 8;
/// The metrics that a soak test watches, each with the maximum ratio of its mean in the last quarter to that in the
/// second.
const GROWTH_ALLOWED: [(&str, f64); 3] = [(MEMORY, 1.05), ("blackthorn_tasks", 1.05), ("process_open_fds", 1.02)];

/// A server's metrics at one instant.
pub(crate) struct Reading(Instant, BTreeMap<String, f64>);

impl Reading {
    pub fn of(server: &Process) -> Result<Self> {
        Ok(Self(Instant::now(), server.metrics()?))
    }

    /// Returns the percentage of ticks since `earlier` that began within 10 ms of their schedule.
    pub fn punctuality(&self, earlier: &Self) -> f64 {
        rounded(100.0 * self.since(earlier, PUNCTUAL_TICKS) / self.since(earlier, TICKS))
    }

    /// Returns the processor use since `earlier`, as a percentage of one core.
    pub fn busyness(&self, earlier: &Self) -> f64 {
        rounded(self.since(earlier, CPU) / 10.0 / (self.0 - earlier.0).as_secs_f64())
    }

    fn since(&self, earlier: &Self, name: &str) -> f64 {
        self.1.get(name).unwrap_or(&0.0) - earlier.1.get(name).unwrap_or(&0.0)
    }
}

pub(crate) fn rounded(figure: f64) -> f64 {
    (100.0 * figure).round() / 100.0
}

/// Returns how long `load` takes to get all its players into runs.
fn ramp(players: u32) -> Duration {
    Duration::from_millis(5) * players + Duration::from_secs(5)
}

/// Drops a binary from the page cache, as after a boot. Otherwise Linux maps nearly all of a newly written binary, used
/// or not, which inflates resident memory.
pub fn evict(binary: &Path) -> Result<()> {
    let file = File::open(binary).with_context(|| format!("cannot open {}", binary.display()))?;
    file.sync_all()?;
    Ok(fadvise(&file, 0, None, Advice::DontNeed)?)
}

/// Runs one load on a new server. Returns `load`'s report, plus the server's measurements from the end of the ramp-up.
pub fn measure(program: &Program, players: u32, length: Duration) -> Result<Value> {
    let server =
        program.pinned(0).serve(&format!("--data-dir for-{players} --max-connections {}", players + 2 * WITNESSES))?;
    sleep(Duration::from_secs(3));
    let idle = server.metrics()?[MEMORY] / 1e6;
    let load = program.pinned(1).load(&server, players, (ramp(players) + length).as_secs() + 1)?;
    sleep(ramp(players));
    let (witnesses, start) = (program.pinned(1).load(&server, WITNESSES, length.as_secs())?, Reading::of(&server)?);
    sleep(length);
    let (end, mut figures, witnessed) = (Reading::of(&server)?, load.figures()?, witnesses.figures()?);
    ensure!(witnessed["errors"] == 0, "some of the witnesses failed: {witnessed}");
    figures["crowd_gap_p99_ms"] = std::mem::replace(&mut figures[GAP], witnessed[GAP].clone());
    figures["idle_mb"] = rounded(idle).into();
    figures["peak_mb"] = rounded(server.peak_memory()?).into();
    figures["ticks_within_10_ms_percent"] = end.punctuality(&start).into();
    figures["cpu_percent"] = end.busyness(&start).into();
    figures["cpu_us_per_player_s"] = (1e4 * end.busyness(&start) / f64::from(players)).round().into();
    server.stop().map(|_| figures)
}

/// Runs a soak test: `load_players` stay throughout, another tenth join and leave every minute, and backups rotate.
/// Reports each minute, and fails if memory, tasks or open files grow.
pub fn soak(program: &Program, crowd: u32, minutes: u32, mut report: impl FnMut(Value)) -> Result<()> {
    ensure!(minutes >= 4, "a soak is judged by its quarters, so it takes 4 minutes at the least");
    let server = program.pinned(0).serve("--backup-minutes 5 --backups-kept 2 --replay-mb 64")?;
    let load = program.pinned(1).load(&server, crowd, u64::from(minutes) * 60 + 30)?;
    let (began, mut samples) = (Instant::now(), Vec::new());
    for minute in 1..=minutes {
        let passers = program.pinned(1).load(&server, crowd.div_ceil(80) * 8, 30)?.figures()?;
        ensure!(passers["errors"] == 0, "some who came in minute {minute} failed: {passers}");
        sleep((Duration::from_secs(60) * minute).saturating_sub(began.elapsed()));
        let metrics = server.metrics()?;
        let sample @ [memory, tasks, files] = GROWTH_ALLOWED.map(|(name, _)| metrics[name]);
        report(json!({ "minute": minute, "mb": rounded(memory / 1e6), "tasks": tasks, "files": files }));
        samples.push(sample);
    }
    let figures = load.figures()?;
    ensure!(figures["errors"] == 0, "some of the crowd failed: {figures}");
    report(figures);
    report(server.stop().and_then(|_| program.run("check"))?.trim().into());
    let quarter = samples.len() / 4;
    for (column, (name, allowed)) in GROWTH_ALLOWED.into_iter().enumerate() {
        let mean = |part: &[[f64; 3]]| part.iter().map(|sample| sample[column]).sum::<f64>() / quarter as f64;
        let (early, late) = (mean(&samples[quarter..2 * quarter]), mean(&samples[samples.len() - quarter..]));
        report(json!({ "meter": name, "second_quarter": early.round(), "last_quarter": late.round() }));
        ensure!(late <= early * allowed, "{name} has grown");
    }
    Ok(())
}
