//! What a character wears. The lock is checked when a cosmetic is put on, and again each time it is shown.

use game::content::CosmeticDef;
use game::progression::cosmetics;
use protocol::{CharacterId, CosmeticCard, CosmeticKind};
use rusqlite::params;

use super::entitlements;
use crate::store::db::columns::{StrumNamed, Text};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::refusal::StoreRefusal;

impl StrumNamed for CosmeticKind {}

pub fn list(tx: &Tx, me: CharacterId) -> Result<Vec<CosmeticCard>> {
    Ok(cosmetics::cards(&entitlements::of_character(tx, me)?, &class_of(tx, me)?, tx.now, tx.content))
}

pub fn wear(tx: &Tx, me: CharacterId, id: &str) -> Result<()> {
    let Some(cosmetic) = tx.content.catalogue.find(id) else { return refuse(StoreRefusal::NoSuchCosmetic) };
    if !cosmetics::fits(cosmetic, &class_of(tx, me)?) {
        return refuse(StoreRefusal::CosmeticDoesNotFit);
    }
    if entitlements::of_character(tx, me)?.unlock(cosmetic, tx.now).is_none() {
        return refuse(StoreRefusal::CosmeticLocked);
    }
    let sql = "INSERT INTO worn_cosmetics VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET cosmetic = excluded.cosmetic";
    tx.execute(sql, params![me.0, Text(cosmetic.kind), id]).map(drop)
}

pub fn take_off(tx: &Tx, me: CharacterId, kind: CosmeticKind) -> Result<()> {
    tx.execute("DELETE FROM worn_cosmetics WHERE character_id = ? AND kind = ?", params![me.0, Text(kind)]).map(drop)
}

/// Returns the cosmetics that a character has chosen and may show now.
pub(in crate::store) fn worn<'a>(tx: &Tx<'a>, me: CharacterId) -> Result<Vec<&'a CosmeticDef>> {
    let chosen: Vec<String> =
        tx.rows("SELECT cosmetic FROM worn_cosmetics WHERE character_id = ?", [me.0], |row| row.get("cosmetic"))?;
    if chosen.is_empty() {
        return Ok(Vec::new());
    }
    let (entitlements, class) = (entitlements::of_character(tx, me)?, class_of(tx, me)?);
    let may_show = |it: &&CosmeticDef| cosmetics::fits(it, &class) && entitlements.unlock(it, tx.now).is_some();
    Ok(chosen.iter().filter_map(|id| tx.content.catalogue.find(id)).filter(may_show).collect())
}

fn class_of(tx: &Tx, me: CharacterId) -> Result<String> {
    tx.value("SELECT class FROM characters WHERE id = ?", [me.0])
}
