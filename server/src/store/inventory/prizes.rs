//! Granting a prize, which is an animal or an item, and recording it in its owner's prize history.

use game::progression::animal::NewAnimal;
use game::progression::item::Item;
use protocol::{AnimalId, CharacterId, ItemId};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::animals;
use super::items::{self, Holder};
use crate::store::db::tx::Tx;
use crate::store::error::Result;

/// The id of a row of the prize history.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PrizeId(pub i64);

/// Gives a character an animal, and records it in the prize history. `source` is the origin shown there, such as "A
/// cage".
pub fn grant_animal(tx: &Tx, owner: CharacterId, animal: &NewAnimal, source: &str) -> Result<PrizeId> {
    record(tx, owner, Some(animals::add(tx, owner, animal)?), None, source)
}

/// Adds an item to a character's stash, and records it in the prize history. `source` is the origin shown there, such
/// as "Floor 10".
pub fn grant_item(tx: &Tx, owner: CharacterId, item: &Item, source: &str) -> Result<PrizeId> {
    items::insert_if_new(tx, item, Holder::Stash(owner))?;
    record(tx, owner, None, Some(item.id), source)
}

fn record(
    tx: &Tx,
    owner: CharacterId,
    animal: Option<AnimalId>,
    item: Option<ItemId>,
    source: &str,
) -> Result<PrizeId> {
    let sql = "INSERT INTO prizes (character_id, animal_id, item_id, source, at) VALUES (?, ?, ?, ?, ?) RETURNING id";
    tx.value(sql, params![owner.0, animal.map(|id| id.0), item.map(|id| id.0), source, tx.now]).map(PrizeId)
}
