//! The `summary` file: a small record, outside the database, of which world a folder holds and its commit position. On
//! an SD card, a recovered backup is compared with it to show the player what was lost.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use game::content::Content;
use game::progression::character::LevelProgress;
use protocol::{CharacterId, Currency};
use rusqlite::{Connection, Result, Row};
use serde::{Deserialize, Serialize};

use super::layout::SUMMARY_FILE;
use super::position::CommitPosition;
use crate::os::files;
use crate::store::inventory::items;
use crate::store::registry::ModeRecords;

/// The currencies that the summary records. The Crux amount includes the bank balance.
const CURRENCIES: [Currency; 5] = [Currency::Crux, Currency::Aether, Currency::Core, Currency::Token, Currency::Potion];

#[derive(Debug, Serialize, Deserialize)]
pub struct Summary {
    pub position: CommitPosition,
    /// Whether the world was stopped cleanly, so that its database needs no write-ahead log.
    pub is_closed: bool,
    /// Each character's holdings. Empty on a server, which has too many characters to list at each commit.
    pub characters: Vec<Holdings>,
}

/// One character's progress and possessions.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Holdings {
    id: i64,
    name: String,
    experience: u32,
    #[serde(flatten)]
    records: ModeRecords,
    /// The balances, in the order of [`CURRENCIES`].
    amounts: [i64; 5],
    /// The names of the items, excluding starter gear, by item id.
    items: BTreeMap<i64, String>,
    animals: BTreeMap<i64, String>,
    /// The counts of supplies and crates, by name.
    stock: BTreeMap<String, i64>,
}

impl Summary {
    /// Reads a folder's summary. Returns `None` if it is missing or damaged.
    pub fn read(folder: &Path) -> Option<Self> {
        serde_json::from_str(&files::read_checked(&folder.join(SUMMARY_FILE))?).ok()
    }

    /// Writes the summary, and returns the file so that the caller can sync it. This syncs it only if its length
    /// changes.
    pub fn write(&self, folder: &Path) -> io::Result<std::fs::File> {
        files::overwrite_padded(&folder.join(SUMMARY_FILE), &serde_json::to_string(self)?, files::with_checksum)
    }
}

/// Returns the holdings of every character that has not been deleted. Without `content`, content ids are used as names.
pub fn holdings(db: &Connection, content: Option<&Content>) -> Result<Vec<Holdings>> {
    let read = |row: &Row| {
        let character = CharacterId(row.get("id")?);
        Ok(Holdings {
            id: character.0,
            name: row.get("name")?,
            experience: row.get("experience")?,
            records: ModeRecords::load(db, character)?,
            amounts: [row.get("crux")?, row.get("aether")?, row.get("core")?, row.get("token")?, row.get("potion")?],
            items: item_names(db, character, content)?,
            animals: animal_names(db, character, content)?,
            stock: stock_counts(db, character)?,
        })
    };
    let sql = "SELECT id, name, experience, crux + bank AS crux, aether, core, token, potion
               FROM characters WHERE deleted_at IS NULL ORDER BY id";
    db.prepare_cached(sql)?.query_map([], read)?.collect()
}

fn item_names(db: &Connection, owner: CharacterId, content: Option<&Content>) -> Result<BTreeMap<i64, String>> {
    let items = items::owned(db, owner)?.into_iter().filter(|item| !item.starter);
    Ok(items.map(|item| (item.id.0, content.map_or_else(|| item.base.clone(), |content| item.name(content)))).collect())
}

fn animal_names(db: &Connection, owner: CharacterId, content: Option<&Content>) -> Result<BTreeMap<i64, String>> {
    let read = |row: &Row| {
        let species: String = row.get("species")?;
        let name = content.map(|content| content.animal_def(&species).name.clone());
        Ok((row.get("id")?, name.unwrap_or(species)))
    };
    let sql = "SELECT id, species FROM animals WHERE character_id = ? AND NOT is_free";
    db.prepare_cached(sql)?.query_map([owner.0], read)?.collect()
}

fn stock_counts(db: &Connection, owner: CharacterId) -> Result<BTreeMap<String, i64>> {
    let sql = "SELECT replace(id, '_', ' ') || iif(kind = 'crate', ' crate', '') AS name, count
               FROM stock WHERE character_id = ?";
    db.prepare_cached(sql)?.query_map([owner.0], |row| Ok((row.get("name")?, row.get("count")?)))?.collect()
}

/// Returns a sentence for each character that has lost something between `before` and `now`.
pub fn losses(before: &[Holdings], now: &[Holdings]) -> Vec<String> {
    let sentence = |before: &Holdings| match now.iter().find(|now| now.id == before.id) {
        Some(now) => {
            let lost = before.lost_since(now);
            (!lost.is_empty()).then(|| format!("{} has lost: {}.", before.name, lost.join(", ")))
        }
        None => {
            let level = LevelProgress::from_experience(before.experience).level;
            let lost = before.lost_since(&Holdings::default());
            Some(format!("{}, level {level}, is gone, with: {}.", before.name, lost.join(", ")))
        }
    };
    before.iter().filter_map(sentence).collect()
}

impl Holdings {
    fn lost_since(&self, recovered: &Self) -> Vec<String> {
        let mut lost = Vec::new();
        let mut count = |had: i64, has: i64, what: &str| {
            if had > has {
                lost.push(format!("{} {what}", had - has));
            }
        };
        count(self.experience.into(), recovered.experience.into(), "experience");
        for (index, currency) in CURRENCIES.into_iter().enumerate() {
            count(self.amounts[index], recovered.amounts[index], currency.name());
        }
        for (name, &had) in &self.stock {
            count(had, recovered.stock.get(name).copied().unwrap_or(0), name);
        }
        lost.extend(self.records.lost_since(&recovered.records));
        for (had, has) in [(&self.items, &recovered.items), (&self.animals, &recovered.animals)] {
            lost.extend(had.iter().filter(|(id, _)| !has.contains_key(id)).map(|(_, name)| name.clone()));
        }
        lost
    }
}
