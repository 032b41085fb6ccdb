//! A character's stable of animals: the team, weapons, training and release.

use game::progression::animal::{Animal, NewAnimal};
use protocol::{AnimalId, CharacterId, Currency, ItemId, Rarity, Slot, TEAM_SIZE};
use rusqlite::params;

use super::supplies;
use crate::store::db::columns::Text;
use crate::store::db::tx::{Result, Tx, refuse};
use crate::store::items::{self, Holder, transfer};
use crate::store::ledger;

pub(in crate::store) fn give_starters(tx: &Tx, owner: CharacterId) -> Result<()> {
    let starters = tx.content.tower.stable.starters.iter();
    (0..).zip(starters).try_for_each(|(place, species)| {
        let id = add(tx, owner, &NewAnimal { species: species.clone(), rarity: Rarity::Common })?;
        set_place(tx, id, Some(place))
    })
}

/// Adds an animal to the stable, even if the stable is full.
pub(super) fn add(tx: &Tx, owner: CharacterId, NewAnimal { species, rarity }: &NewAnimal) -> Result<AnimalId> {
    let sql = "INSERT INTO animals (id, character_id, species, rarity) VALUES (?, ?, ?, ?) RETURNING id";
    tx.row(sql, params![tx.next_id("animals")?, owner.0, species, Text(*rarity)], |row| row.get(0).map(AnimalId))
}

/// Returns each animal with its place in the team: the team first, and then the rest, newest first.
pub(super) fn list(tx: &Tx, owner: CharacterId) -> Result<Vec<(Animal, Option<u8>)>> {
    let sql = "SELECT animals.id, species, animals.rarity, level, place, items.id
               FROM animals LEFT JOIN items ON animal_id = animals.id
               WHERE animals.character_id = ? AND NOT is_free ORDER BY place NULLS LAST, animals.id DESC";
    let rows = tx.rows(sql, [owner.0], |row| {
        let (id, species, Text(rarity), level) = (AnimalId(row.get(0)?), row.get(1)?, row.get(2)?, row.get(3)?);
        Ok((Animal { id, species, rarity, level, weapon: None }, row.get(4)?, row.get::<_, Option<i64>>(5)?))
    })?;
    let load_weapon = |(animal, place, weapon): (Animal, _, Option<i64>)| {
        Ok((Animal { weapon: weapon.map(|id| items::get(tx, ItemId(id))).transpose()?, ..animal }, place))
    };
    rows.into_iter().map(load_weapon).collect()
}

pub(super) fn team(tx: &Tx, owner: CharacterId) -> Result<Vec<Animal>> {
    Ok(list(tx, owner)?.into_iter().filter_map(|(animal, place)| place.map(|_| animal)).collect())
}

/// Moves an animal to a place in the team, or out of it with `None`. An animal already in that place swaps with it.
pub(super) fn move_to_place(tx: &Tx, owner: CharacterId, id: AnimalId, place: Option<u8>) -> Result<()> {
    let ((_, old), stable) = (find(tx, owner, id)?, list(tx, owner)?);
    if place.is_some_and(|place| usize::from(place) >= TEAM_SIZE) {
        return refuse("A team has three places.");
    }
    if place.is_none() && stable.iter().all(|(animal, place)| place.is_none() || animal.id == id) {
        return refuse("A team needs at least one animal.");
    }
    set_place(tx, id, None)?;
    if let Some((other, _)) =
        stable.iter().find(|(other, theirs)| place.is_some() && *theirs == place && other.id != id)
    {
        set_place(tx, other.id, old)?;
    }
    set_place(tx, id, place)
}

pub(super) fn set_weapon(tx: &Tx, owner: CharacterId, id: AnimalId, weapon: Option<ItemId>) -> Result<()> {
    let (animal, _) = find(tx, owner, id)?;
    if let Some(weapon) = weapon
        && !items::stashed(tx, owner)?.iter().any(|item| item.id == weapon && item.slot == Slot::Weapon)
    {
        return refuse("An animal can only hold a weapon from your stash.");
    }
    if let Some(old) = animal.weapon {
        transfer(tx, old.id, Holder::Animal(id), Holder::Stash(owner))?;
    }
    weapon.map_or(Ok(()), |weapon| transfer(tx, weapon, Holder::Stash(owner), Holder::Animal(id)))
}

pub(super) fn train(tx: &Tx, owner: CharacterId, id: AnimalId) -> Result<()> {
    let Some(price) = find(tx, owner, id)?.0.training_cost(tx.content) else {
        return refuse("It has learnt all that it can. A rarer animal goes further.");
    };
    supplies::pay_tokens(tx, owner, price, "training")?;
    tx.execute("UPDATE animals SET level = level + 1 WHERE id = ?", [id.0]).map(drop)
}

pub(super) fn release(tx: &Tx, owner: CharacterId, id: AnimalId) -> Result<()> {
    let (animal, None) = find(tx, owner, id)? else { return refuse("Take it out of the team first.") };
    set_weapon(tx, owner, id, None)?;
    tx.execute("UPDATE animals SET is_free = 1 WHERE id = ?", [id.0])?;
    ledger::post(tx, owner, Currency::Token, animal.release_reward(tx.content).into(), "animal set free")
}

fn find(tx: &Tx, owner: CharacterId, id: AnimalId) -> Result<(Animal, Option<u8>)> {
    let found = list(tx, owner)?.into_iter().find(|(animal, _)| animal.id == id);
    found.map_or_else(|| refuse("You do not have that animal."), Ok)
}

fn set_place(tx: &Tx, id: AnimalId, place: Option<u8>) -> Result<()> {
    tx.execute("UPDATE animals SET place = ? WHERE id = ?", params![place, id.0]).map(drop)
}
