//! Commit-reveal seeds: each run's secret, and the players' contributions to its seed.

use protocol::{RunId, SeedReveal, ServerMessage};
use rusqlite::params;

use super::state::RunState;
use crate::store::db::columns::{Json, RowExt};
use crate::store::db::tx::Tx;
use crate::store::error::Result;

/// The inputs of a run's seed, which no player may see until the run has ended.
pub(in crate::store) struct StoredSeed {
    pub reveal: SeedReveal,
    state: RunState,
}

pub fn record_contributions(tx: &Tx, run: RunId, seed_reveal: &SeedReveal) -> Result<()> {
    let values: Vec<Option<String>> = seed_reveal.values.iter().map(|value| value.map(hex::encode)).collect();
    tx.execute("UPDATE runs SET player_values = ? WHERE id = ?", params![Json(values), run.0]).map(drop)
}

pub(in crate::store) fn get(tx: &Tx, run: RunId) -> Result<Option<StoredSeed>> {
    tx.optional_row("SELECT secret, player_values, state FROM runs WHERE id = ?", [run.0], |row| {
        let values: Vec<Option<String>> = row.get_json("player_values")?;
        let values = values.into_iter().map(|value| hex::FromHex::from_hex(value?).ok()).collect();
        Ok(StoredSeed { reveal: SeedReveal { secret: row.get("secret")?, values }, state: row.get_enum("state")? })
    })
}

/// Returns the reply to a player who asks for a run's seed, or `None` while the run is in progress.
pub fn reveal(tx: &Tx, run: RunId) -> Result<Option<ServerMessage>> {
    Ok(match get(tx, run)? {
        Some(StoredSeed { state: RunState::Open, .. }) => None,
        Some(StoredSeed { reveal, state }) => {
            Some(ServerMessage::Reveal { run, reveal, is_aborted: state == RunState::Aborted })
        }
        None => Some(ServerMessage::UnknownRun(run)),
    })
}
