//! A run's row: creating it, and moving it from open to finished or aborted.

use game::core::rng::Seed;
use protocol::RunId;
use rusqlite::params;
use strum::{EnumString, IntoStaticStr};

use crate::store::db::columns::{StrumNamed, Text};
use crate::store::db::tx::Tx;
use crate::store::error::Result;

/// The value of `runs.state`. Queries write `'open'` as a literal and not as a parameter, so that SQLite can use the
/// partial index `open_runs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum RunState {
    Open,
    Finished,
    Aborted,
}

impl StrumNamed for RunState {}

/// Inserts an open run. `location` goes in the `portal` column: a dungeon's portal id, a Tower floor number, or
/// "arena".
pub fn create_run(tx: &Tx, ruleset: &str, location: &str, secret: Seed) -> Result<RunId> {
    let sql = "INSERT INTO runs (id, ruleset, portal, secret, state, started_at) VALUES (?, ?, ?, ?, ?, ?)";
    let run = RunId(tx.next_id("runs")?);
    tx.execute(sql, params![run.0, ruleset, location, secret.0, Text(RunState::Open), tx.now])?;
    Ok(run)
}

pub fn set_state(tx: &Tx, run: RunId, state: RunState) -> Result<()> {
    tx.execute("UPDATE runs SET state = ? WHERE id = ?", params![Text(state), run.0]).map(drop)
}
