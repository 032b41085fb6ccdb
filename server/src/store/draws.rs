//! Commit-reveal seeds: each run's secret, and the players' contributions to its seed.

use game::chance::Seed;
use protocol::{Draw, RunId, ServerMessage};
use rusqlite::params;

use super::columns::Json;
use super::tx::{Result, Tx};

/// Inserts a new run. `location` is its portal, its Tower floor, or "arena".
pub(super) fn open(tx: &Tx, ruleset: &str, place: &str, secret: Seed) -> Result<RunId> {
    let sql = "INSERT INTO runs (id, ruleset, portal, secret, state, started_at) VALUES (?, ?, ?, ?, 'open', ?)";
    let run = RunId(tx.next_id("runs")?);
    tx.run(sql, params![run.0, ruleset, place, secret.0, tx.now])?;
    Ok(run)
}

pub fn seal(tx: &Tx, run: RunId, draw: &Draw) -> Result<()> {
    let values: Vec<Option<String>> = draw.values.iter().map(|value| value.map(hex::encode)).collect();
    tx.run("UPDATE runs SET player_values = ? WHERE id = ?", params![Json(values), run.0]).map(drop)
}

/// Returns a run's seed inputs, even while it is open, and whether it was aborted (`None` while it is open).
pub(super) fn get(tx: &Tx, run: RunId) -> Result<Option<(Draw, Option<bool>)>> {
    let sql = "SELECT secret, player_values, nullif(state, 'open') = 'aborted' FROM runs WHERE id = ?";
    let read = |row: &rusqlite::Row| {
        let Json::<Vec<Option<String>>>(values) = row.get(1)?;
        let values = values.into_iter().map(|value| hex::FromHex::from_hex(value?).ok()).collect();
        Ok((Draw { secret: row.get(0)?, values }, row.get(2)?))
    };
    Ok(tx.rows(sql, [run.0], read)?.pop())
}

/// Returns the reply to a player who asks for a run's seed, or `None` while the run is in progress.
pub fn reveal(tx: &Tx, run: RunId) -> Result<Option<ServerMessage>> {
    Ok(match get(tx, run)? {
        Some((draw, is_aborted)) => is_aborted.map(|is_aborted| ServerMessage::Reveal { run, draw, is_aborted }),
        None => Some(ServerMessage::UnknownRun(run)),
    })
}
