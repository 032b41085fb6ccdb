//! The Tower's prizes: granting an animal or an item, opening crates, and reading the prize history.

use game::core::rng::Rng;
use game::modes::tower::{TowerReward, open_crate};
use game::progression::animal::NewAnimal;
use game::progression::codex::CodexSubject;
use protocol::{CharacterId, ItemId, Prize};
use rusqlite::Row;

use super::refusal::TowerRefusal;
use crate::store::campaign::progress;
use crate::store::db::columns::RowExt;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::prizes::{PrizeId, grant_animal, grant_item};
use crate::store::inventory::stock::{self, StockKind, StockReason};
use crate::store::inventory::{animals, items};
use crate::store::town::codex;

const MAX_LISTED_PRIZES: i64 = 24;

/// A row of the prize history.
struct StoredPrize {
    source: String,
    reward: StoredReward,
}

enum StoredReward {
    Animal(NewAnimal),
    Item(ItemId),
}

/// Gives a character an animal or an item. A unique item is also added to its codex.
pub(in crate::store) fn grant(tx: &Tx, owner: CharacterId, reward: &TowerReward, source: &str) -> Result<PrizeId> {
    match reward {
        TowerReward::Animal(animal) => grant_animal(tx, owner, animal, source),
        TowerReward::Gear(item) => {
            if tx.content.uniques.contains_key(&item.base) {
                codex::record(tx, owner, &[((CodexSubject::Unique, item.base.clone()), 1)].into())?;
            }
            grant_item(tx, owner, item, source)
        }
    }
}

pub(super) fn open(tx: &Tx, me: CharacterId, id: &str, rng: &mut Rng) -> Result<()> {
    let Some(kind) = tx.content.tower.find_crate(id) else { return refuse(TowerRefusal::NoSuchCrate) };
    if stock::counts(tx, me, StockKind::Crate)?.get(id).is_none_or(|&count| count == 0) {
        return refuse(TowerRefusal::CrateNotOwned { name: kind.name.clone() });
    }
    if animals::list(tx, me)?.len() >= tx.content.stable().capacity.into() {
        return refuse(TowerRefusal::StableFull);
    }
    if items::stashed(tx, me)?.len() >= progress::benefits(tx, me)?.stash_size(tx.content) {
        return refuse(TowerRefusal::StashFull);
    }
    stock::post(tx, me, StockKind::Crate, id, -1, StockReason::Opened)?;
    let reward = open_crate(kind, items::reserve_ids(tx, 1)?, tx.content, rng);
    grant(tx, me, &reward, &kind.name).map(drop)
}

/// Returns a character's latest prizes, newest first.
pub(super) fn history(tx: &Tx, owner: CharacterId) -> Result<Vec<Prize>> {
    let sql = "SELECT id FROM prizes WHERE character_id = ? ORDER BY id DESC LIMIT ?";
    tx.rows(sql, [owner.0, MAX_LISTED_PRIZES], |row| row.get("id").map(PrizeId))?
        .into_iter()
        .map(|id| get(tx, id))
        .collect()
}

pub(super) fn get(tx: &Tx, id: PrizeId) -> Result<Prize> {
    let sql = "SELECT source, item_id, species, rarity FROM prizes LEFT JOIN animals ON animals.id = animal_id
               WHERE prizes.id = ?";
    let read = |row: &Row| {
        let won = match row.get_optional_id("item_id", ItemId)? {
            Some(item) => StoredReward::Item(item),
            None => StoredReward::Animal(NewAnimal { species: row.get("species")?, rarity: row.get_enum("rarity")? }),
        };
        Ok(StoredPrize { source: row.get("source")?, reward: won })
    };
    let StoredPrize { source, reward: won } = tx.row(sql, [id.0], read)?;
    let reward = match won {
        StoredReward::Animal(animal) => TowerReward::Animal(animal),
        StoredReward::Item(item) => TowerReward::Gear(items::get(tx, item)?),
    };
    Ok(reward.prize(&source, tx.content))
}
