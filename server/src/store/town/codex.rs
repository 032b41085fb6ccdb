//! The codex: the enemies, biomes and unique items that each character has encountered.

use game::progression::codex::{CodexSubject, Encounters, chapters};
use game::progression::item::Item;
use protocol::{CharacterId, CodexChapter};
use rusqlite::params;

use crate::store::db::columns::{RowExt, Text};
use crate::store::db::tx::Tx;
use crate::store::error::Result;
use crate::store::inventory::items;

pub(in crate::store) fn record(tx: &Tx, me: CharacterId, encounters: &Encounters) -> Result<()> {
    let sql = "INSERT INTO codex VALUES (?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET count = min(count + excluded.count, 999999999)";
    for ((subject, id), count) in encounters {
        tx.execute(sql, params![me.0, Text(*subject), id, count])?;
    }
    Ok(())
}

/// Records a unique that a character has been given or has bought. Any other item is ignored.
pub(in crate::store) fn record_item(tx: &Tx, me: CharacterId, item: &Item) -> Result<()> {
    let is_unique = tx.content.uniques.contains_key(&item.base);
    record(tx, me, &is_unique.then(|| ((CodexSubject::Unique, item.base.clone()), 1)).into_iter().collect())
}

pub(in crate::store) fn encounters(tx: &Tx, me: CharacterId) -> Result<Encounters> {
    let sql = "SELECT subject, id, count FROM codex WHERE character_id = ?";
    let rows = tx.rows(sql, [me.0], |row| Ok(((row.get_enum("subject")?, row.get("id")?), row.get("count")?)))?;
    Ok(rows.into_iter().collect())
}

/// Returns a character's codex. A unique item that it wears or has stashed counts as encountered, so that gifts are
/// included.
pub fn read(tx: &Tx, me: CharacterId) -> Result<Vec<CodexChapter>> {
    let owned = [items::worn(tx, me)?, items::stashed(tx, me)?].concat().into_iter();
    let mut all: Encounters = owned.map(|item| ((CodexSubject::Unique, item.base), 1)).collect();
    all.extend(encounters(tx, me)?);
    Ok(chapters(&all, tx.content))
}
