//! The codex: the enemies, biomes and unique items that each character has encountered.

use game::progression::codex::{CodexSubject, Encounters, chapters};
use protocol::{CharacterId, CodexChapter};
use rusqlite::params;

use crate::store::db::columns::Text;
use crate::store::db::tx::{Result, Tx};
use crate::store::items;

pub(crate) fn record(tx: &Tx, me: CharacterId, encounters: &Encounters) -> Result<()> {
    let sql = "INSERT INTO codex VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = min(count + excluded.count, 999999999)";
    encounters
        .iter()
        .try_for_each(|((subject, id), count)| tx.execute(sql, params![me.0, Text(*subject), id, count]).map(drop))
}

/// Returns a character's codex. Owning a unique counts as encountering it, so that gifts are included.
pub fn read(tx: &Tx, me: CharacterId) -> Result<Vec<CodexChapter>> {
    let owned = [items::worn(tx, me)?, items::stashed(tx, me)?].concat().into_iter();
    let mut encounters: Encounters = owned.map(|item| ((CodexSubject::Unique, item.base), 1)).collect();
    let sql = "SELECT subject, id, count FROM codex WHERE character_id = ?";
    encounters
        .extend(tx.rows(sql, [me.0], |row| Ok(((row.get::<_, Text<CodexSubject>>(0)?.0, row.get(1)?), row.get(2)?)))?);
    Ok(chapters(&encounters, tx.content))
}
