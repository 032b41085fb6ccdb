//! A character's stable of animals: the team, weapons, training and release.

use game::progression::animal::{Animal, NewAnimal};
use protocol::{AnimalId, CharacterId, Currency, ItemId, Rarity, Slot, TEAM_SIZE};
use rusqlite::params;

use super::refusal::TowerRefusal;
use super::shop::{self, TowerReason};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::animals::{self, OwnedAnimal};
use crate::store::inventory::items::{self, Holder, transfer};
use crate::store::inventory::ledger;

pub(in crate::store) fn give_starter_animals(tx: &Tx, owner: CharacterId) -> Result<()> {
    for (place, species) in (0..).zip(&tx.content.stable().starters) {
        let id = animals::add(tx, owner, &NewAnimal { species: species.clone(), rarity: Rarity::Common })?;
        set_team_slot(tx, id, Some(place))?;
    }
    Ok(())
}

pub(super) fn team(tx: &Tx, owner: CharacterId) -> Result<Vec<Animal>> {
    Ok(animals::list(tx, owner)?
        .into_iter()
        .filter(|owned| owned.team_slot.is_some())
        .map(|owned| owned.animal)
        .collect())
}

/// Moves an animal to a team slot, or out of the team with `None`. An animal already in that slot swaps with it.
pub(super) fn move_to_team_slot(tx: &Tx, owner: CharacterId, id: AnimalId, team_slot: Option<u8>) -> Result<()> {
    let old_place = find(tx, owner, id)?.team_slot;
    let mut others = animals::list(tx, owner)?.into_iter().filter(|other| other.animal.id != id);
    if team_slot.is_some_and(|place| usize::from(place) >= TEAM_SIZE) {
        return refuse(TowerRefusal::NoSuchTeamSlot);
    }
    if team_slot.is_none() && others.all(|other| other.team_slot.is_none()) {
        return refuse(TowerRefusal::TeamWouldBeEmpty);
    }
    set_team_slot(tx, id, None)?;
    if team_slot.is_some()
        && let Some(displaced) = others.find(|other| other.team_slot == team_slot)
    {
        set_team_slot(tx, displaced.animal.id, old_place)?;
    }
    set_team_slot(tx, id, team_slot)
}

pub(super) fn set_weapon(tx: &Tx, owner: CharacterId, id: AnimalId, weapon: Option<ItemId>) -> Result<()> {
    let animal = find(tx, owner, id)?.animal;
    if let Some(weapon) = weapon
        && !items::stashed(tx, owner)?.iter().any(|item| item.id == weapon && item.slot == Slot::Weapon)
    {
        return refuse(TowerRefusal::NotAStashedWeapon);
    }
    if let Some(old) = animal.weapon {
        transfer(tx, old.id, Holder::Animal(id), Holder::Stash(owner))?;
    }
    if let Some(weapon) = weapon {
        transfer(tx, weapon, Holder::Stash(owner), Holder::Animal(id))?;
    }
    Ok(())
}

pub(super) fn train(tx: &Tx, owner: CharacterId, id: AnimalId) -> Result<()> {
    let Some(price) = find(tx, owner, id)?.animal.training_cost(tx.content) else {
        return refuse(TowerRefusal::FullyTrained);
    };
    shop::pay_tokens(tx, owner, price, TowerReason::Training)?;
    tx.execute("UPDATE animals SET level = level + 1 WHERE id = ?", [id.0]).map(drop)
}

pub(super) fn release(tx: &Tx, owner: CharacterId, id: AnimalId) -> Result<()> {
    let OwnedAnimal { animal, team_slot: None } = find(tx, owner, id)? else {
        return refuse(TowerRefusal::AnimalInTeam);
    };
    set_weapon(tx, owner, id, None)?;
    tx.execute("UPDATE animals SET is_free = 1 WHERE id = ?", [id.0])?;
    ledger::post(tx, owner, Currency::Token, animal.release_reward(tx.content).into(), TowerReason::AnimalReleased)
}

fn find(tx: &Tx, owner: CharacterId, id: AnimalId) -> Result<OwnedAnimal> {
    let found = animals::list(tx, owner)?.into_iter().find(|owned| owned.animal.id == id);
    found.map_or_else(|| refuse(TowerRefusal::NoSuchAnimal), Ok)
}

fn set_team_slot(tx: &Tx, id: AnimalId, team_slot: Option<u8>) -> Result<()> {
    tx.execute("UPDATE animals SET place = ? WHERE id = ?", params![team_slot, id.0]).map(drop)
}
