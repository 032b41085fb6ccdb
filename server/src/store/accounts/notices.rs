//! Notices: messages that are queued until a character is in town, such as news of a gift.

use protocol::{CharacterId, NoticeKind};
use rusqlite::params;

use crate::store::db::columns::{DbEnum, Text};
use crate::store::db::tx::Tx;
use crate::store::error::Result;

/// The maximum number of queued notices per character. Beyond it the oldest are dropped. A gift is stored separately,
/// so dropping its notice does not lose it.
const MAX_NOTICES: i64 = 8;

pub fn push(tx: &Tx, character: CharacterId, text: &str, kind: NoticeKind) -> Result<()> {
    tx.execute(
        "INSERT INTO notices (character_id, text, sound) VALUES (?, ?, ?)",
        params![character.0, text, Text(kind)],
    )?;
    let sql = "DELETE FROM notices WHERE id IN
               (SELECT id FROM notices WHERE character_id = ? ORDER BY id DESC LIMIT -1 OFFSET ?)";
    tx.execute(sql, [character.0, MAX_NOTICES]).map(drop)
}

/// Removes and returns a character's notices as (text, kind), oldest first.
pub fn take(tx: &Tx, character: CharacterId) -> Result<Vec<(String, NoticeKind)>> {
    let sql = "SELECT text, sound FROM notices WHERE character_id = ? ORDER BY id";
    let notices = tx.rows(sql, [character.0], |row| {
        // The column `sound` holds the notice's kind, and the audit accepts any text in it. An unknown kind becomes
        // `Info`, because an error would keep the player out of town.
        let sound: String = row.get("sound")?;
        Ok((row.get("text")?, NoticeKind::from_db_name(&sound).unwrap_or(NoticeKind::Info)))
    })?;
    // Skip the write if there are none, so that a player can enter town while the disk is full.
    if !notices.is_empty() {
        tx.execute("DELETE FROM notices WHERE character_id = ?", [character.0])?;
    }
    Ok(notices)
}
