//! Items and their holders. An item changes holder only through [`transfer`].

use game::progression::item::Item;
use protocol::{AnimalId, CharacterId, ItemId, RunId};
use rusqlite::{Row, named_params, params};
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use crate::store::db::columns::{Json, RowExt, StrumNamed, Text};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, StoreError};

/// Where an item is. Every item has exactly one holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Worn(CharacterId),
    Stash(CharacterId),
    Animal(AnimalId),
    /// In a run, with the character who brought it in, if any.
    Run(RunId, Option<CharacterId>),
    Destroyed(DestroyReason),
}

/// Why an item was destroyed, as stored in `items.destroyed_for`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
pub enum DestroyReason {
    /// Sold at the Town Compactor, the shop that buys items. Unlike other destroyed items, it can be bought back.
    #[strum(serialize = "sold")]
    SoldInTown,
    #[strum(serialize = "sold in a dungeon")]
    SoldInDungeon,
    #[strum(serialize = "discarded")]
    Discarded,
    #[strum(serialize = "death")]
    Death,
    #[strum(serialize = "left behind")]
    LeftBehind,
    #[strum(serialize = "run called off")]
    RunAborted,
}

impl StrumNamed for DestroyReason {}

/// The value of `items.holder`.
#[derive(Clone, Copy, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum HolderKind {
    Worn,
    Stash,
    Animal,
    Run,
    Destroyed,
}

impl StrumNamed for HolderKind {}

/// A holder as the columns of `items` store it.
struct HolderColumns {
    holder: Text<HolderKind>,
    character_id: Option<i64>,
    run_id: Option<i64>,
    animal_id: Option<i64>,
    brought_by: Option<i64>,
    destroyed_for: Option<Text<DestroyReason>>,
}

impl Holder {
    fn columns(self) -> HolderColumns {
        let only = |kind| HolderColumns {
            holder: Text(kind),
            character_id: None,
            run_id: None,
            animal_id: None,
            brought_by: None,
            destroyed_for: None,
        };
        match self {
            Self::Worn(character) => HolderColumns { character_id: Some(character.0), ..only(HolderKind::Worn) },
            Self::Stash(character) => HolderColumns { character_id: Some(character.0), ..only(HolderKind::Stash) },
            Self::Animal(animal) => HolderColumns { animal_id: Some(animal.0), ..only(HolderKind::Animal) },
            Self::Run(run, owner) => {
                HolderColumns { run_id: Some(run.0), brought_by: owner.map(|owner| owner.0), ..only(HolderKind::Run) }
            }
            Self::Destroyed(reason) => {
                HolderColumns { destroyed_for: Some(Text(reason)), ..only(HolderKind::Destroyed) }
            }
        }
    }
}

/// An item that a run holds.
pub struct ItemInRun {
    pub item: Item,
    /// The character who gets the item back if the run is aborted.
    pub brought_by: Option<CharacterId>,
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
    let Rolls { affixes, augments } = row.get_json("rolls")?;
    Ok(Item {
        id: ItemId(row.get("id")?),
        base: row.get("base")?,
        slot: row.get_enum("slot")?,
        rarity: row.get_enum("rarity")?,
        affixes,
        augments,
        starter: row.get("starter")?,
        locked: row.get("locked")?,
    })
}

/// Returns an error message for each item that is not destroyed and cannot be loaded.
pub fn list_unreadable(db: &rusqlite::Connection) -> rusqlite::Result<Vec<String>> {
    let fault = |row: &Row| {
        let id: i64 = row.get("id")?;
        Ok(read(row).err().map(|error| format!("item {id} cannot be read: {error}")))
    };
    db.prepare(&format!("{SELECT} WHERE holder <> 'destroyed'"))?
        .query_map([], fault)?
        .filter_map(|it| it.transpose())
        .collect()
}

/// Returns every item that a character owns: worn, stashed, held by its animals, or brought into a run.
pub fn owned(db: &rusqlite::Connection, character: CharacterId) -> rusqlite::Result<Vec<Item>> {
    let sql = format!(
        "{SELECT} WHERE character_id = ?1
         UNION ALL {SELECT} WHERE run_id IS NOT NULL AND brought_by = ?1
         UNION ALL {SELECT} WHERE animal_id IN (SELECT id FROM animals WHERE character_id = ?1)"
    );
    db.prepare_cached(&sql)?.query_map([character.0], read)?.collect()
}

/// Reserves `count` consecutive item ids that are never reused, and returns the first.
pub fn reserve_ids(tx: &Tx, count: i64) -> Result<ItemId> {
    tx.value("UPDATE world SET next_item_id = next_item_id + ?1 RETURNING next_item_id - ?1", [count]).map(ItemId)
}

/// Inserts an item, unless its id already exists.
pub fn insert_if_new(tx: &Tx, item: &Item, holder: Holder) -> Result<()> {
    let HolderColumns { holder, character_id, run_id, animal_id, .. } = holder.columns();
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
            holder,
            character_id,
            run_id,
            animal_id
        ],
    )?;
    Ok(())
}

/// Moves an item to another holder. Fails, and so rolls back the whole job, unless `from` holds the item. If `from` is
/// a run, who brought the item in is not compared. A destroyed item can be moved only if it was sold in town.
pub fn transfer(tx: &Tx, id: ItemId, from: Holder, to: Holder) -> Result<()> {
    let old = from.columns();
    let new = to.columns();
    let changed = tx.execute(
        "UPDATE items SET holder = :holder, character_id = :character, run_id = :run, animal_id = :animal,
                          brought_by = :brought_by, destroyed_for = :destroyed_for
         WHERE id = :id AND holder = :old_holder
           AND character_id IS :old_character AND run_id IS :old_run AND animal_id IS :old_animal
           AND (holder <> 'destroyed' OR :is_bought_back AND destroyed_for = :old_destroyed_for)",
        named_params! {
            ":holder": new.holder,
            ":character": new.character_id,
            ":run": new.run_id,
            ":animal": new.animal_id,
            ":brought_by": new.brought_by,
            ":destroyed_for": new.destroyed_for,
            ":id": id.0,
            ":old_holder": old.holder,
            ":old_character": old.character_id,
            ":old_run": old.run_id,
            ":old_animal": old.animal_id,
            ":old_destroyed_for": old.destroyed_for,
            ":is_bought_back": from == Holder::Destroyed(DestroyReason::SoldInTown),
        },
    )?;
    if changed == 1 { Ok(()) } else { Err(StoreError::Failed(format!("item {} is not held by {from:?}", id.0))) }
}

/// Clears the record of who brought an item into its run, so that aborting the run does not return the item to them.
pub fn clear_brought_by(tx: &Tx, id: ItemId) -> Result<()> {
    tx.execute("UPDATE items SET brought_by = NULL WHERE id = ?", [id.0]).map(drop)
}

/// Deletes a starter item's row. Starter gear is free and unlimited, so keeping the rows would let one player fill the
/// disk.
pub fn remove_starter(tx: &Tx, id: ItemId) -> Result<()> {
    tx.execute("DELETE FROM items WHERE id = ? AND starter", [id.0]).map(drop)
}

pub fn set_locked(tx: &Tx, id: ItemId, locked: bool) -> Result<()> {
    tx.execute("UPDATE items SET locked = ? WHERE id = ?", params![locked, id.0]).map(drop)
}

pub fn set_rolls(tx: &Tx, item: &Item) -> Result<()> {
    tx.execute("UPDATE items SET rolls = ? WHERE id = ?", params![Rolls::of(item), item.id.0]).map(drop)
}

pub fn get(tx: &Tx, id: ItemId) -> Result<Item> {
    tx.row(&format!("{SELECT} WHERE id = ?"), [id.0], read)
}

pub fn worn(tx: &Tx, character: CharacterId) -> Result<Vec<Item>> {
    tx.rows(&format!("{SELECT} WHERE character_id = ? AND holder = 'worn' ORDER BY id"), [character.0], read)
}

/// Returns a character's stash, oldest first.
pub fn stashed(tx: &Tx, character: CharacterId) -> Result<Vec<Item>> {
    tx.rows(&format!("{SELECT} WHERE character_id = ? AND holder = 'stash' ORDER BY id"), [character.0], read)
}

pub fn in_run(tx: &Tx, run: RunId) -> Result<Vec<ItemInRun>> {
    let read =
        |row: &Row| Ok(ItemInRun { item: read(row)?, brought_by: row.get_optional_id("brought_by", CharacterId)? });
    tx.rows(&format!("{SELECT} WHERE run_id = ? ORDER BY id"), [run.0], read)
}
