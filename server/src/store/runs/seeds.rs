//! Commit-reveal seeds: each run's secret, and the players' contributions to its seed.

use game::core::rng::Seed;
use protocol::{RunId, SeedReveal, ServerMessage};
use rusqlite::params;

use crate::store::db::columns::Json;
use crate::store::db::tx::{Result, Tx};

/// Inserts a new run. `location` is its portal, its Tower floor, or "arena".
pub(crate) fn create_run(tx: &Tx, ruleset: &str, location: &str, secret: Seed) -> Result<RunId> {
    let sql = "INSERT INTO runs (id, ruleset, portal, secret, state, started_at) VALUES (?, ?, ?, ?, 'open', ?)";
    let run = RunId(tx.next_id("runs")?);
    tx.execute(sql, params![run.0, ruleset, location, secret.0, tx.now])?;
    Ok(run)
}

pub fn record_contributions(tx: &Tx, run: RunId, seed_reveal: &SeedReveal) -> Result<()> {
    let values: Vec<Option<String>> = seed_reveal.values.iter().map(|value| value.map(hex::encode)).collect();
    tx.execute("UPDATE runs SET player_values = ? WHERE id = ?", params![Json(values), run.0]).map(drop)
}

/// Returns a run's seed inputs, even while it is open, and whether it was aborted (`None` while it is open).
pub(crate) fn get(tx: &Tx, run: RunId) -> Result<Option<(SeedReveal, Option<bool>)>> {
    let sql = "SELECT secret, player_values, nullif(state, 'open') = 'aborted' FROM runs WHERE id = ?";
    let read = |row: &rusqlite::Row| {
        let Json::<Vec<Option<String>>>(values) = row.get(1)?;
        let values = values.into_iter().map(|value| hex::FromHex::from_hex(value?).ok()).collect();
        Ok((SeedReveal { secret: row.get(0)?, values }, row.get(2)?))
    };
    Ok(tx.rows(sql, [run.0], read)?.pop())
}

/// Returns the reply to a player who asks for a run's seed, or `None` while the run is in progress.
pub fn reveal(tx: &Tx, run: RunId) -> Result<Option<ServerMessage>> {
    Ok(match get(tx, run)? {
        Some((seed_reveal, is_aborted)) => {
            is_aborted.map(|is_aborted| ServerMessage::Reveal { run, reveal: seed_reveal, is_aborted })
        }
        None => Some(ServerMessage::UnknownRun(run)),
    })
}
