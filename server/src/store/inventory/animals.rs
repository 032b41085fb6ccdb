//! The animals that characters own and fight with in the Tower. They come from dungeon cages, crates and the starting
//! team.

use game::progression::animal::{Animal, NewAnimal};
use protocol::{AnimalId, CharacterId, ItemId};
use rusqlite::{Row, params};

use super::items;
use crate::store::db::columns::{RowExt, Text};
use crate::store::db::tx::Tx;
use crate::store::error::Result;

pub struct OwnedAnimal {
    pub animal: Animal,
    /// Its position in its owner's Tower team, from 0. `None` if it is not in the team.
    pub team_slot: Option<u8>,
}

/// Adds an animal to those that a character owns, ignoring the stable's capacity.
pub fn add(tx: &Tx, owner: CharacterId, NewAnimal { species, rarity }: &NewAnimal) -> Result<AnimalId> {
    let id = AnimalId(tx.next_id("animals")?);
    let sql = "INSERT INTO animals (id, character_id, species, rarity) VALUES (?, ?, ?, ?)";
    tx.execute(sql, params![id.0, owner.0, species, Text(*rarity)])?;
    Ok(id)
}

/// Returns a character's animals: the team first, and then the rest, newest first.
pub fn list(tx: &Tx, owner: CharacterId) -> Result<Vec<OwnedAnimal>> {
    let sql = "SELECT animals.id AS id, species, animals.rarity AS rarity, level, place, items.id AS weapon_id
               FROM animals LEFT JOIN items ON animal_id = animals.id
               WHERE animals.character_id = ? AND NOT is_free ORDER BY place NULLS LAST, animals.id DESC";
    let read = |row: &Row| {
        let unarmed = Animal {
            id: AnimalId(row.get("id")?),
            species: row.get("species")?,
            rarity: row.get_enum("rarity")?,
            level: row.get("level")?,
            weapon: None,
        };
        Ok((OwnedAnimal { animal: unarmed, team_slot: row.get("place")? }, row.get_optional_id("weapon_id", ItemId)?))
    };
    let load_weapon = |(mut owned, weapon): (OwnedAnimal, Option<ItemId>)| {
        owned.animal.weapon = weapon.map(|id| items::get(tx, id)).transpose()?;
        Ok(owned)
    };
    tx.rows(sql, [owner.0], read)?.into_iter().map(load_weapon).collect()
}
