//! Character rows: loading them, the starter kit and experience.

use game::content::Benefit;
use game::progression::attire::Attire;
use game::progression::character::{CharacterSetup, missing_kit};
use game::progression::item::Item;
use protocol::{CharacterId, Currency, PublicKey};
use rusqlite::{Row, params};

use super::DEVICE_ACCOUNTS_SQL;
use crate::store::campaign::progress;
use crate::store::cosmetics::wardrobe;
use crate::store::db::tx::Tx;
use crate::store::error::Result;
use crate::store::inventory::items::{self, Holder};
use crate::store::inventory::ledger::{self, Reason};
use crate::store::inventory::pouch;

pub(in crate::store) struct Character {
    pub id: CharacterId,
    pub name: String,
    pub class: String,
    pub look: u8,
    pub experience: u32,
    pub ability: String,
}

const SELECT: &str = "SELECT id, ifnull(former_name, name) AS name, class, look, experience, ability FROM characters";

fn read(row: &Row) -> rusqlite::Result<Character> {
    Ok(Character {
        id: CharacterId(row.get("id")?),
        name: row.get("name")?,
        class: row.get("class")?,
        look: row.get("look")?,
        experience: row.get("experience")?,
        ability: row.get("ability")?,
    })
}

pub(in crate::store) fn get(tx: &Tx, id: CharacterId) -> Result<Character> {
    tx.row(&format!("{SELECT} WHERE id = ?"), [id.0], read)
}

/// Returns a device's characters, oldest first, excluding deleted ones.
pub(in crate::store) fn of_device(tx: &Tx, device: PublicKey) -> Result<Vec<Character>> {
    let sql = format!("{SELECT} WHERE account_id IN ({DEVICE_ACCOUNTS_SQL}) AND deleted_at IS NULL ORDER BY id");
    tx.rows(&sql, [device.0], read)
}

pub(in crate::store) fn is_deleted(tx: &Tx, id: CharacterId) -> Result<bool> {
    tx.value("SELECT deleted_at IS NOT NULL FROM characters WHERE id = ?", [id.0])
}

/// Updates worn starter gear to match the content and the upgrades: removes outdated pieces, and adds missing ones.
pub fn refresh_starter_kit(tx: &Tx, id: CharacterId) -> Result<()> {
    let class = tx.content.class(&get(tx, id)?.class);
    let rarity = progress::benefits(tx, id)?.kit_rarity();
    let is_current = |item: &Item| {
        class.kit.contains(&item.base) && tx.content.item_bases[&item.base].slot == item.slot && item.rarity == rarity
    };
    for stale in items::worn(tx, id)?.iter().filter(|item| item.starter && !is_current(item)) {
        items::remove_starter(tx, stale.id)?;
    }
    for base in missing_kit(class, &items::worn(tx, id)?, tx.content) {
        let item = Item { rarity, ..Item::starter(items::reserve_ids(tx, 1)?, base, tx.content) };
        items::insert_if_new(tx, &item, Holder::Worn(id))?;
    }
    Ok(())
}

/// Refreshes the worn starter gear, and gives one potion if the character has none, so that a player who has lost
/// everything can still play.
pub(in crate::store) fn ensure_starter_kit(tx: &Tx, id: CharacterId) -> Result<()> {
    refresh_starter_kit(tx, id)?;
    let belt_is_empty = ledger::balance(tx, id, Currency::Potion)? == 0;
    ledger::post(tx, id, Currency::Potion, belt_is_empty.into(), Reason::StarterKit)
}

pub(in crate::store) fn gain_experience(tx: &Tx, id: CharacterId, amount: u32) -> Result<()> {
    let total = get(tx, id)?.experience.saturating_add(amount);
    tx.execute("UPDATE characters SET experience = ? WHERE id = ?", params![total, id.0]).map(drop)
}

/// Returns the ids of a character's perks, lowest level first.
pub(in crate::store) fn chosen_perks(tx: &Tx, id: CharacterId) -> Result<Vec<String>> {
    tx.rows("SELECT perk FROM perks WHERE character_id = ? ORDER BY level", [id.0], |row| row.get("perk"))
}

/// Loads the data that a character enters the town or a match with: name, class, look, cosmetics, experience, perks,
/// ability, potions, consumables, worn gear and upgrades.
pub fn load_setup(tx: &Tx, id: CharacterId) -> Result<CharacterSetup> {
    let Character { name, class, look, experience, ability, .. } = get(tx, id)?;
    let benefits = progress::benefits(tx, id)?;
    let potions = ledger::balance(tx, id, Currency::Potion)?.min(benefits.belt_size(tx.content).into()) as u8;
    let perks = chosen_perks(tx, id)?;
    let worn = items::worn(tx, id)?;
    let pouch = pouch::load(tx, id)?;
    Ok(CharacterSetup {
        name,
        class,
        look,
        attire: Attire::of(wardrobe::worn(tx, id)?),
        experience,
        perks,
        ability,
        potions,
        pouch,
        worn,
        extra_bag: benefits.get(Benefit::Bag),
        extra_belt: benefits.get(Benefit::Belt),
        ..CharacterSetup::default()
    })
}
