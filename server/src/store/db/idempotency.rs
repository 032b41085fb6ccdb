//! Idempotent requests: a player's request takes effect once, however often it is sent.

use protocol::{PublicKey, RequestId};
use rusqlite::params;

use super::tx::Tx;
use crate::store::error::Result;

/// The number of request ids kept per device. A client has only one request in flight, so this is ample.
const MAX_REMEMBERED_REQUESTS: i64 = 64;

/// Runs `work` and records the request's id, or returns `None` if this request has already succeeded. A request that
/// fails is not recorded, so it can be sent again.
pub fn run_once<T>(
    tx: &Tx,
    device: PublicKey,
    id: RequestId,
    work: impl FnOnce(&Tx) -> Result<T>,
) -> Result<Option<T>> {
    let key = params![device.0, id.0.cast_signed()];
    let sql = "SELECT EXISTS (SELECT 1 FROM requests WHERE device_key = ? AND request_id = ?)";
    if tx.value(sql, key)? {
        return Ok(None);
    }
    let done = work(tx)?;
    tx.execute("INSERT INTO requests (device_key, request_id) VALUES (?, ?)", key)?;
    tx.execute(
        "DELETE FROM requests WHERE number IN
         (SELECT number FROM requests WHERE device_key = ? ORDER BY number DESC LIMIT -1 OFFSET ?)",
        params![device.0, MAX_REMEMBERED_REQUESTS],
    )?;
    Ok(Some(done))
}
