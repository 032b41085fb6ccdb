//! Granting prizes from crates, cages and floors, and the prize history.

use game::animal::Foundling;
use game::chance::Dice;
use game::codex::Subject;
use game::tower::{Find, open_crate};
use protocol::{CharacterId, ItemId, Prize};
use rusqlite::{Row, params};

use super::animals;
use super::stock::{self, Goods};
use crate::store::codex;
use crate::store::columns::Word;
use crate::store::items::{self, Holder};
use crate::store::tx::{Result, Tx, refuse};

const LISTED: i64 = 24;

/// Gives a character an animal or an item. Returns the id of its row in the prize history.
pub(in crate::store) fn grant(tx: &Tx, owner: CharacterId, find: &Find, source: &str) -> Result<i64> {
    let (animal, item) = match find {
        Find::Animal(foundling) => (Some(animals::adopt(tx, owner, foundling)?.0), None),
        Find::Gear(item) => {
            items::register(tx, item, Holder::Stash(owner))?;
            if tx.content.uniques.contains_key(&item.base) {
                codex::record(tx, owner, &[((Subject::Unique, item.base.clone()), 1)].into())?;
            }
            (None, Some(item.id.0))
        }
    };
    let sql = "INSERT INTO prizes (character_id, animal_id, item_id, source, at) VALUES (?, ?, ?, ?, ?) RETURNING id";
    tx.row(sql, params![owner.0, animal, item, source, tx.now], |row| row.get(0))
}

pub(super) fn open(tx: &Tx, me: CharacterId, id: &str, dice: &mut Dice) -> Result<()> {
    let Some(kind) = tx.content.tower.crate_of(id) else { return refuse("There is no such crate.") };
    if stock::held(tx, me, Goods::Crate)?.get(id).is_none_or(|&count| count == 0) {
        return refuse(format!("You have no {}.", kind.name));
    }
    if animals::stabled(tx, me)?.len() >= tx.content.tower.stable.stalls.into() {
        return refuse("Your stable is full. Set an animal free first.");
    }
    if items::stashed(tx, me)?.len() >= tx.content.loot.stash.into() {
        return refuse("Your stash is full. Make room in town first.");
    }
    stock::post(tx, me, Goods::Crate, id, -1, "opened")?;
    grant(tx, me, &open_crate(kind, items::reserve_ids(tx, 1)?, tx.content, dice), &kind.name).map(drop)
}

/// Returns a character's latest prizes, newest first.
pub fn history(tx: &Tx, owner: CharacterId) -> Result<Vec<Prize>> {
    let sql = "SELECT id FROM prizes WHERE character_id = ? ORDER BY id DESC LIMIT ?";
    tx.rows(sql, [owner.0, LISTED], |row| row.get(0))?.into_iter().map(|line| get(tx, line)).collect()
}

pub(super) fn get(tx: &Tx, line: i64) -> Result<Prize> {
    let sql = "SELECT source, item_id, species, rarity FROM prizes LEFT JOIN animals ON animals.id = animal_id
               WHERE prizes.id = ?";
    let read = |row: &Row| {
        let find = match row.get(1)? {
            Some(item) => Ok(ItemId(item)),
            None => Err(Foundling { species: row.get(2)?, rarity: row.get::<_, Word<_>>(3)?.0 }),
        };
        Ok((row.get::<_, String>(0)?, find))
    };
    let (source, find) = tx.row(sql, [line], read)?;
    let find = find.map_or_else(|it| Ok(Find::Animal(it)), |item| items::get(tx, item).map(Find::Gear))?;
    Ok(find.prize(&source, tx.content))
}
