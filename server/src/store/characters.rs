//! Characters.

use game::character::{Entrant, check_name, missing_kit};
use game::item::Item;
use protocol::{CharacterId, Currency, PublicKey};
use rusqlite::{Row, params};

use super::items::{self, Holder};
use super::tower::animals;
use super::tx::{Result, Tx, refuse};
use super::{accounts, ledger, perks};

pub(super) const MOST_CHARACTERS: u8 = 4;

pub(super) struct Character {
    pub id: CharacterId,
    pub name: String,
    pub class: String,
    pub look: u8,
    pub experience: u32,
}

const SELECT: &str = "SELECT id, name, class, look, experience FROM characters";

fn read(row: &Row) -> rusqlite::Result<Character> {
    let (id, name, class) = (CharacterId(row.get(0)?), row.get(1)?, row.get(2)?);
    Ok(Character { id, name, class, look: row.get(3)?, experience: row.get(4)? })
}

pub(super) fn get(tx: &Tx, id: CharacterId) -> Result<Character> {
    tx.row(&format!("{SELECT} WHERE id = ?"), [id.0], read)
}

pub(super) fn of_device(tx: &Tx, device: PublicKey) -> Result<Vec<Character>> {
    let account = "(SELECT account_id FROM logins WHERE device_key = ?)";
    tx.rows(&format!("{SELECT} WHERE account_id = {account} ORDER BY id"), [device.0], read)
}

/// A device's first character also makes its account, so that merely connecting stores nothing.
pub fn create(tx: &Tx, device: PublicKey, name: &str, class: &str, look: u8) -> Result<CharacterId> {
    check_name(name).or_else(refuse)?;
    if tx.content.classes.get(class).is_none_or(|class| usize::from(look) >= class.looks.len()) {
        return refuse("This server has no such class or look.");
    }
    if of_device(tx, device)?.len() >= MOST_CHARACTERS.into() {
        return refuse(format!("An account has at most {MOST_CHARACTERS} characters."));
    }
    if tx.row("SELECT EXISTS (SELECT 1 FROM characters WHERE name = ?)", [name], |row| row.get(0))? {
        return refuse(format!("The name {name} is taken. Choose another."));
    }
    let account = accounts::of_device(tx, device)?.map_or_else(|| accounts::open(tx, device), Ok)?;
    let id = CharacterId(tx.row(
        "INSERT INTO characters (id, account_id, name, class, look, created_at) VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
        params![tx.next_id("characters")?, account.0, name, class, look, tx.now],
        |row| row.get(0),
    )?);
    outfit(tx, id)?;
    animals::give_starters(tx, id)?;
    Ok(id)
}

/// Fills empty slots and an empty belt from the free kit, so that nobody is ever stuck.
pub(super) fn outfit(tx: &Tx, id: CharacterId) -> Result<()> {
    let class = tx.content.class(&get(tx, id)?.class);
    for base in missing_kit(class, &items::worn(tx, id)?, tx.content) {
        items::register(tx, &Item::starter(items::reserve_ids(tx, 1)?, base, tx.content), Holder::Worn(id))?;
    }
    let belt_is_empty = ledger::balance(tx, id, Currency::Potion)? == 0;
    ledger::post(tx, id, Currency::Potion, belt_is_empty.into(), "starter kit")
}

pub(super) fn gain_experience(tx: &Tx, id: CharacterId, amount: u32) -> Result<()> {
    let total = get(tx, id)?.experience.saturating_add(amount);
    tx.run("UPDATE characters SET experience = ? WHERE id = ?", params![total, id.0]).map(drop)
}

pub fn entrant(tx: &Tx, id: CharacterId) -> Result<Entrant> {
    let Character { name, class, look, experience, .. } = get(tx, id)?;
    let potions = ledger::balance(tx, id, Currency::Potion)?.min(tx.content.loot.belt.into()) as u8;
    let (perks, worn) = (perks::chosen(tx, id)?, items::worn(tx, id)?);
    Ok(Entrant { name, bot: false, class, look, team: 0, experience, perks, potions, worn })
}
