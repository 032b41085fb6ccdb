//! The server's records: runs under vows, and the daily run's scores.

use game::core::rng::Seed;
use game::modes::dungeon::RunResult;
use game::progression::bounty::day_number;
use game::progression::daily::DailyRun;
use protocol::{CharacterId, DailyScore, RunOutcome, VowRecord};
use rusqlite::params;

use crate::store::db::tx::Tx;
use crate::store::error::Result;

const DAILY_BOARD_ROWS: u32 = 8;

/// Returns today's daily run. It is drawn from a hash of the server's key, which gives nothing of the key away.
pub fn daily_run(tx: &Tx) -> Result<DailyRun> {
    let key = Seed(tx.value("SELECT server_key FROM world", [])?);
    Ok(DailyRun::new(tx.now, key.hashed(), tx.content))
}

/// Stores a run as the character's record if it killed a boss and extracted under vows, and is its best.
pub fn record_vows(tx: &Tx, me: CharacterId, result: &RunResult) -> Result<()> {
    let summary = &result.summary;
    let has_killed_boss = summary.major_kills.iter().any(|id| tx.content.bosses.contains_key(id));
    if summary.vows > 0 && has_killed_boss && result.outcome == RunOutcome::Extracted {
        let sql = "INSERT INTO vow_records VALUES (?, ?, ?, ?)
                   ON CONFLICT DO UPDATE SET vows = excluded.vows, seconds = excluded.seconds
                   WHERE (excluded.vows, -excluded.seconds) > (vows, -seconds)";
        tx.execute(sql, params![me.0, summary.portal, summary.vows, result.seconds])?;
    }
    Ok(())
}

/// Returns the best record of each class for each portal.
pub fn best_under_vows(tx: &Tx) -> Result<Vec<VowRecord>> {
    let sql = "SELECT portal, class, name, vows, seconds FROM (
                   SELECT *, row_number() OVER (PARTITION BY portal, class ORDER BY vows DESC, seconds, id) AS place
                   FROM vow_records JOIN characters ON id = character_id WHERE deleted_at IS NULL
               ) WHERE place = 1 ORDER BY portal, vows DESC, seconds";
    tx.rows(sql, [], |row| {
        Ok(VowRecord {
            portal: row.get("portal")?,
            class: tx.content.class(&row.get::<_, String>("class")?).name.clone(),
            name: row.get("name")?,
            vows: row.get("vows")?,
            seconds: row.get("seconds")?,
        })
    })
}

pub fn record_daily_score(tx: &Tx, me: CharacterId, day: i64, score: u32) -> Result<()> {
    let sql = "INSERT INTO daily_scores VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET score = max(score, excluded.score)";
    tx.execute(sql, params![day, me.0, score]).map(drop)
}

/// Returns today's best scores, and the character's own if it is not among them.
pub fn daily_board(tx: &Tx, me: CharacterId) -> Result<Vec<DailyScore>> {
    let sql = "SELECT place, name, score FROM (
                   SELECT id, name, score, rank() OVER (ORDER BY score DESC) AS place,
                          row_number() OVER (ORDER BY score DESC, id) AS number
                   FROM daily_scores JOIN characters ON id = character_id WHERE day = ? AND deleted_at IS NULL
               ) WHERE number <= ? OR id = ? ORDER BY number";
    tx.rows(sql, params![day_number(tx.now), DAILY_BOARD_ROWS, me.0], |row| {
        Ok(DailyScore { place: row.get("place")?, name: row.get("name")?, score: row.get("score")? })
    })
}

pub fn best_daily_score(tx: &Tx, me: CharacterId) -> Result<u32> {
    tx.value("SELECT ifnull(max(score), 0) FROM daily_scores WHERE character_id = ?", [me.0])
}
