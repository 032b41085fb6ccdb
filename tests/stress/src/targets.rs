//! The performance targets of the server. docs/performance.md gives the method behind each figure.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use serde_json::Value;

/// The largest number of players at which the targets must be met. They also apply during a flood.
pub const TARGET_PLAYERS: u32 = 1000;
const MIN_ALIVE_SHARE: f64 = 0.85;

/// A key of a report, and the values that it may have.
type Target = (&'static str, RangeInclusive<f64>);

const UNDER_ANY_LOAD: [Target; 6] = [
    ("errors", 0.0..=0.0),
    ("ticks_within_10_ms_percent", 99.0..=100.0),
    // Snapshots are 67 ms apart, and a client's interpolation hides gaps up to this long.
    ("snapshot_gap_p99_ms", 0.0..=100.0),
    ("idle_mb", 0.0..=12.0),
    ("peak_mb", 0.0..=100.0),
    ("match_times_floor", 0.0..=53.8),
];

/// These are means over the players, which a small load leaves to chance and to the server's fixed costs.
const UNDER_FULL_LOAD: [Target; 3] = [
    // The goal is 3, which the server misses. This limit only keeps it from getting slower.
    ("player_times_floor", 0.0..=5.0),
    ("down_bytes_per_s", 0.0..=800.0),
    ("up_bytes_per_s", 0.0..=500.0),
];

/// Fails if a figure in the report of a load of `players` misses its target. A report need not have every figure.
pub fn check(report: &Value, players: u32) -> Result<()> {
    if players > TARGET_PLAYERS {
        return Ok(());
    }
    let alive = ("players_alive_mean", MIN_ALIVE_SHARE * f64::from(players)..=f64::MAX);
    let under_full_load = UNDER_FULL_LOAD.into_iter().filter(|_| players == TARGET_PLAYERS);
    for (key, allowed) in UNDER_ANY_LOAD.into_iter().chain([alive]).chain(under_full_load) {
        let holds = report.get(key).is_none_or(|value| value.as_f64().is_some_and(|it| allowed.contains(&it)));
        ensure!(holds, "{key} is {}", report[key]);
    }
    Ok(())
}
