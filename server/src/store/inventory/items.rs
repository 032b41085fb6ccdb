//! Items and their holders. An item changes holder only through [`transfer`].

use game::progression::item::Item;
use protocol::{AnimalId, CharacterId, ItemId};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::RunId;
use super::db::columns::{Json, Text};
use super::db::tx::{Result, StoreError, Tx};

/// Where an item is. Every item has exactly one holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holder {
    Worn(CharacterId),
    Stash(CharacterId),
    Animal(AnimalId),
    /// In a run, with the character who brought it in, if any.
    Run(RunId, Option<CharacterId>),
    /// Sold in town. It is stored as destroyed, but unlike other destroyed items it can be bought back.
    Compactor,
    /// Destroyed, with the reason.
    Destroyed(&'static str),
}

impl Holder {
    /// Returns the values of the columns `holder`, `character_id`, `run_id` and `animal_id`.
    fn columns(self) -> (&'static str, Option<i64>, Option<i64>, Option<i64>) {
        match self {
            Self::Worn(character) => ("worn", Some(character.0), None, None),
            Self::Stash(character) => ("stash", Some(character.0), None, None),
            Self::Animal(animal) => ("animal", None, None, Some(animal.0)),
            Self::Run(run, _) => ("run", None, Some(run.0), None),
            Self::Compactor | Self::Destroyed(_) => ("destroyed", None, None, None),
        }
    }

    fn destruction_reason(self) -> Option<&'static str> {
        match self {
            Self::Compactor => Some("sold"),
            Self::Destroyed(reason) => Some(reason),
            _ => None,
        }
    }

    fn brought_by(self) -> Option<i64> {
        if let Self::Run(_, Some(character)) = self { Some(character.0) } else { None }
    }
}

/// An item's random stats, stored as JSON in `items.rolls`.
#[derive(Serialize, Deserialize)]
struct Rolls {
    affixes: Vec<(String, i32)>,
    /// One entry per augment slot; `null` for an empty slot.
    augments: Vec<Option<(String, i32)>>,
}

impl Rolls {
    fn of(item: &Item) -> Json<Self> {
        Json(Self { affixes: item.affixes.clone(), augments: item.augments.clone() })
    }
}

const SELECT: &str = "SELECT id, base, slot, rarity, rolls, starter, locked, brought_by FROM items";

fn read(row: &Row) -> rusqlite::Result<Item> {
    let (Text(slot), Text(rarity), Json(Rolls { affixes, augments })) = (row.get(2)?, row.get(3)?, row.get(4)?);
    let (id, base, starter, locked) = (ItemId(row.get(0)?), row.get(1)?, row.get(5)?, row.get(6)?);
    Ok(Item { id, base, slot, rarity, affixes, augments, starter, locked })
}

/// Returns an error message for each item that is not destroyed and cannot be loaded.
pub(super) fn list_unreadable(db: &rusqlite::Connection) -> rusqlite::Result<Vec<String>> {
    let fault = |row: &Row| {
        let id: i64 = row.get(0)?;
        Ok(read(row).err().map(|error| format!("item {id} cannot be read: {error}")))
    };
    db.prepare(&format!("{SELECT} WHERE holder <> 'destroyed'"))?
        .query_map([], fault)?
        .filter_map(|it| it.transpose())
        .collect()
}

/// Returns every item that a character owns: worn, stashed, held by its animals, or brought into a run.
pub(super) fn owned(db: &rusqlite::Connection, character: CharacterId) -> rusqlite::Result<Vec<Item>> {
    let sql = format!(
        "{SELECT} WHERE character_id = ?1
         UNION ALL {SELECT} WHERE run_id IS NOT NULL AND brought_by = ?1
         UNION ALL {SELECT} WHERE animal_id IN (SELECT id FROM animals WHERE character_id = ?1)"
    );
    db.prepare_cached(&sql)?.query_map([character.0], read)?.collect()
}

/// Reserves `count` consecutive item ids that are never reused, and returns the first.
pub(super) fn reserve_ids(tx: &Tx, count: i64) -> Result<ItemId> {
    tx.row("UPDATE world SET next_item_id = next_item_id + ?1 RETURNING next_item_id - ?1", [count], |row| row.get(0))
        .map(ItemId)
}

/// Inserts an item, unless its id already exists.
pub(super) fn register(tx: &Tx, item: &Item, holder: Holder) -> Result<()> {
    let (kind, character, run, animal) = holder.columns();
    tx.execute(
        "INSERT INTO items (id, base, slot, rarity, rolls, starter, locked, holder, character_id, run_id, animal_id)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
        params![
            item.id.0,
            item.base,
            Text(item.slot),
            Text(item.rarity),
            Rolls::of(item),
            item.starter,
            item.locked,
            kind,
            character,
            run,
            animal
        ],
    )?;
    Ok(())
}

/// Moves an item to another holder. Fails, and so rolls back the whole job, unless `from` holds the item.
pub(super) fn transfer(tx: &Tx, id: ItemId, from: Holder, to: Holder) -> Result<()> {
    let (old, new) = (from.columns(), to.columns());
    let is_bought_back = from == Holder::Compactor;
    let changed = tx.execute(
        "UPDATE items SET holder = ?, character_id = ?, run_id = ?, animal_id = ?, brought_by = ?, destroyed_for = ?
         WHERE id = ? AND holder = ? AND character_id IS ? AND run_id IS ? AND animal_id IS ?
           AND (holder <> 'destroyed' OR ? AND destroyed_for = 'sold')",
        params![
            new.0,
            new.1,
            new.2,
            new.3,
            to.brought_by(),
            to.destruction_reason(),
            id.0,
            old.0,
            old.1,
            old.2,
            old.3,
            is_bought_back
        ],
    )?;
    if changed == 1 { Ok(()) } else { Err(StoreError::Failed(format!("item {} is not held by {from:?}", id.0))) }
}

/// Deletes a starter item's row. Starter gear is free and unlimited, so keeping the rows would let one player fill the
/// disk.
pub(super) fn remove_starter(tx: &Tx, id: ItemId) -> Result<()> {
    tx.execute("DELETE FROM items WHERE id = ? AND starter", [id.0]).map(drop)
}

pub(super) fn set_locked(tx: &Tx, id: ItemId, locked: bool) -> Result<()> {
    tx.execute("UPDATE items SET locked = ? WHERE id = ?", params![locked, id.0]).map(drop)
}

pub(super) fn set_rolls(tx: &Tx, item: &Item) -> Result<()> {
    tx.execute("UPDATE items SET rolls = ? WHERE id = ?", params![Rolls::of(item), item.id.0]).map(drop)
}

pub(super) fn get(tx: &Tx, id: ItemId) -> Result<Item> {
    tx.row(&format!("{SELECT} WHERE id = ?"), [id.0], read)
}

pub(super) fn worn(tx: &Tx, character: CharacterId) -> Result<Vec<Item>> {
    tx.rows(&format!("{SELECT} WHERE character_id = ? AND holder = 'worn' ORDER BY id"), [character.0], read)
}

/// Returns a character's stash, oldest first.
pub(super) fn stashed(tx: &Tx, character: CharacterId) -> Result<Vec<Item>> {
    tx.rows(&format!("{SELECT} WHERE character_id = ? AND holder = 'stash' ORDER BY id"), [character.0], read)
}

/// Returns the items in a run, each with the character who brought it in.
pub(super) fn in_run(tx: &Tx, run: RunId) -> Result<Vec<(Item, Option<CharacterId>)>> {
    let read = |row: &Row| Ok((read(row)?, row.get::<_, Option<i64>>(7)?.map(CharacterId)));
    tx.rows(&format!("{SELECT} WHERE run_id = ? ORDER BY id"), [run.0], read)
}
