//! Measures the usual load on a small server: one PvPvE match of one player and five bots.

use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::capacity::{MetricsSample, round_to_hundredths};
use crate::process::ServerBinary;
use crate::socket_floor;

/// The number of servers, each with one match. Dungeons differ widely in cost, so the figure is their mean.
const SERVERS: usize = 8;
/// The time for a lone player's queue to give up on finding others, and to start with bots.
const QUEUE_TIME: Duration = Duration::from_secs(25);

/// Returns the servers' whole processor time, divided by the time that their players were alive in a match.
pub fn measure(binary: &ServerBinary, duration: Duration) -> Result<Value> {
    let floor_before_us = socket_floor::measure()?;
    let mut matches = Vec::new();
    for index in 0..SERVERS {
        let server = binary.pinned(0).serve(&format!("--data-dir backfill-{index}"))?;
        let load = binary.pinned(1).start_load(&server, 1, (QUEUE_TIME + duration).as_secs())?;
        matches.push((MetricsSample::take(&server)?, server, load));
    }
    sleep(QUEUE_TIME + duration);
    let (mut cpu_percent, mut alive) = (0.0, 0.0);
    for (start, server, load) in matches {
        let report = load.wait_for_report()?;
        ensure!(report["errors"] == 0, "a player failed: {report}");
        cpu_percent += MetricsSample::take(&server)?.cpu_percent(&start);
        alive += report["players_alive_mean"].as_f64().context("load's report has no players_alive_mean")?;
        server.stop()?;
    }
    let floor_us = f64::midpoint(floor_before_us, socket_floor::measure()?);
    let match_us = 1e4 * cpu_percent / alive;
    Ok(json!({
        "matches_alive_mean": round_to_hundredths(alive),
        "cpu_us_per_match_s": match_us.round(),
        "floor_us_per_player_s": floor_us.round(),
        "match_times_floor": round_to_hundredths(match_us / floor_us),
    }))
}
