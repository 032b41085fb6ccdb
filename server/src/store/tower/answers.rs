//! Which bosses' answers a character is told: those of the bosses that it has lost to.

use game::modes::tower::Floor;
use protocol::CharacterId;
use rusqlite::params;

use crate::store::db::tx::Tx;
use crate::store::error::Result;

/// Returns whether a character knows the answer to the boss of the hall that `floor` is in.
pub(super) fn is_known(tx: &Tx, character: CharacterId, floor: Floor) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM boss_answers WHERE character_id = ? AND floor = ?)";
    tx.value(sql, params![character.0, floor.boss_floor().number()])
}

pub(super) fn learn(tx: &Tx, character: CharacterId, floor: Floor) -> Result<()> {
    let sql = "INSERT INTO boss_answers VALUES (?, ?) ON CONFLICT DO NOTHING";
    tx.execute(sql, params![character.0, floor.boss_floor().number()]).map(drop)
}
