//! Granting prizes from crates, cages and floors, and the prize history.

use game::core::rng::Rng;
use game::modes::tower::{TowerReward, open_crate};
use game::progression::animal::NewAnimal;
use game::progression::codex::CodexSubject;
use protocol::{CharacterId, ItemId, Prize};
use rusqlite::{Row, params};

use super::animals;
use super::supplies::{self, StockKind};
use crate::store::db::columns::Text;
use crate::store::db::tx::{Result, Tx, refuse};
use crate::store::items::{self, Holder};
use crate::store::town::codex;

const MAX_LISTED_PRIZES: i64 = 24;

/// Gives a character an animal or an item. Returns the id of its row in the prize history.
pub(in crate::store) fn grant(tx: &Tx, owner: CharacterId, loot: &TowerReward, source: &str) -> Result<i64> {
    let (animal, item) = match loot {
        TowerReward::Animal(new_animal) => (Some(animals::add(tx, owner, new_animal)?.0), None),
        TowerReward::Gear(item) => {
            items::register(tx, item, Holder::Stash(owner))?;
            if tx.content.uniques.contains_key(&item.base) {
                codex::record(tx, owner, &[((CodexSubject::Unique, item.base.clone()), 1)].into())?;
            }
            (None, Some(item.id.0))
        }
    };
    let sql = "INSERT INTO prizes (character_id, animal_id, item_id, source, at) VALUES (?, ?, ?, ?, ?) RETURNING id";
    tx.row(sql, params![owner.0, animal, item, source, tx.now], |row| row.get(0))
}

pub(super) fn open(tx: &Tx, me: CharacterId, id: &str, rng: &mut Rng) -> Result<()> {
    let Some(kind) = tx.content.tower.find_crate(id) else { return refuse("There is no such crate.") };
    if supplies::counts(tx, me, StockKind::Crate)?.get(id).is_none_or(|&count| count == 0) {
        return refuse(format!("You have no {}.", kind.name));
    }
    if animals::list(tx, me)?.len() >= tx.content.tower.stable.stalls.into() {
        return refuse("Your stable is full. Set an animal free first.");
    }
    if items::stashed(tx, me)?.len() >= tx.content.loot.stash.into() {
        return refuse("Your stash is full. Make room in town first.");
    }
    supplies::post(tx, me, StockKind::Crate, id, -1, "opened")?;
    grant(tx, me, &open_crate(kind, items::reserve_ids(tx, 1)?, tx.content, rng), &kind.name).map(drop)
}

/// Returns a character's latest prizes, newest first.
pub fn history(tx: &Tx, owner: CharacterId) -> Result<Vec<Prize>> {
    let sql = "SELECT id FROM prizes WHERE character_id = ? ORDER BY id DESC LIMIT ?";
    tx.rows(sql, [owner.0, MAX_LISTED_PRIZES], |row| row.get(0))?
        .into_iter()
        .map(|prize_id| get(tx, prize_id))
        .collect()
}

pub(super) fn get(tx: &Tx, prize_id: i64) -> Result<Prize> {
    let sql = "SELECT source, item_id, species, rarity FROM prizes LEFT JOIN animals ON animals.id = animal_id
               WHERE prizes.id = ?";
    let read = |row: &Row| {
        let loot = match row.get(1)? {
            Some(item) => Ok(ItemId(item)),
            None => Err(NewAnimal { species: row.get(2)?, rarity: row.get::<_, Text<_>>(3)?.0 }),
        };
        Ok((row.get::<_, String>(0)?, loot))
    };
    let (source, loot) = tx.row(sql, [prize_id], read)?;
    let loot =
        loot.map_or_else(|it| Ok(TowerReward::Animal(it)), |item| items::get(tx, item).map(TowerReward::Gear))?;
    Ok(loot.prize(&source, tx.content))
}
