//! The database integrity audit: the file's structure, checksums, one holder per item, and balanced ledgers.

use std::fmt;

use game::content::Task;
use game::progression::bounty::Period;
use game::progression::codex::CodexSubject;
use protocol::{Currency, Rarity};
use rusqlite::{Connection, Row};

use super::{checksum, schema};
use crate::store::db::columns::{Json, Text};
use crate::store::db::tx::StoreError;
use crate::store::items;
use crate::store::runs::results::StoredResult;
use crate::store::tower::LastFight;

const MAX_FAULTS_PER_CHECK: usize = 20;

/// Queries that each return one message per fault. SQLite's integrity check covers types, keys and unique indexes, but
/// skips `CHECK` constraints on a read-only connection.
const INVARIANT_QUERIES: &[&str] = &[
    "SELECT 'the world has no key' WHERE NOT EXISTS (SELECT 1 FROM world)",
    "SELECT format('row %s of %s refers to a row of %s that is missing', rowid, \"table\", parent)
     FROM pragma_foreign_key_check",
    "SELECT format('item %d does not have exactly one holder', id) FROM items
     WHERE (character_id NOTNULL) + (animal_id NOTNULL) + (run_id NOTNULL) + (destroyed_for NOTNULL) <> 1
     OR CASE WHEN holder IN ('worn', 'stash') THEN character_id WHEN holder = 'animal' THEN animal_id
             WHEN holder = 'run' THEN run_id WHEN holder = 'destroyed' THEN destroyed_for END ISNULL",
    "SELECT format('%s has less than nothing', name) FROM characters WHERE min(crux, bank, aether, core, potion, token) < 0",
    "SELECT format('item %d has an id that will be given out again', items.id)
     FROM items, world WHERE items.id >= next_item_id",
    "SELECT format('item %d is held by run %d, which has ended', items.id, run_id)
     FROM items JOIN runs ON runs.id = run_id WHERE state <> 'open'",
    "SELECT format('item %d was brought into run %d by someone who has no seat there', id, run_id) FROM items
     WHERE brought_by IS NOT NULL
     AND NOT EXISTS (SELECT 1 FROM seats WHERE seats.run_id = items.run_id AND seats.character_id = brought_by)",
    "SELECT format('item %d is worn by an animal that has been set free', items.id)
     FROM items JOIN animals ON animals.id = animal_id WHERE is_free",
    "SELECT format('%s has no result for run %d, which has ended', name, run_id)
     FROM seats JOIN runs ON runs.id = run_id JOIN characters ON characters.id = character_id
     WHERE result IS NULL AND state <> 'open'",
    "SELECT format('run %d is open, and nobody is in it', id) FROM runs WHERE state = 'open'
     AND NOT EXISTS (SELECT 1 FROM seats WHERE run_id = runs.id AND result IS NULL)
     AND NOT EXISTS (SELECT 1 FROM climbs WHERE run_id = runs.id)",
    "SELECT format('%s is in the Tower and in a run at once', name)
     FROM climbers JOIN seats USING (character_id) JOIN characters ON characters.id = character_id
     WHERE inside AND NOT seen",
];

/// SQL for the currency balances that differ from their ledger's total. `UNBALANCED_STOCK` does the same for stock.
pub const UNBALANCED_CURRENCY: &str = "SELECT owner, currency, sum(held) AS held, sum(booked) AS booked FROM (
         SELECT character_id AS owner, currency, 0 AS held, amount AS booked FROM ledger
         UNION ALL SELECT id, 'crux', crux, 0 FROM characters UNION ALL SELECT id, 'bank', bank, 0 FROM characters
         UNION ALL SELECT id, 'aether', aether, 0 FROM characters UNION ALL SELECT id, 'core', core, 0 FROM characters
         UNION ALL SELECT id, 'potion', potion, 0 FROM characters UNION ALL SELECT id, 'token', token, 0 FROM characters
     ) GROUP BY owner, currency HAVING sum(held) <> sum(booked)";
pub const UNBALANCED_STOCK: &str = "SELECT owner, kind, goods, sum(held) AS held, sum(booked) AS booked FROM (
         SELECT character_id AS owner, kind, goods, 0 AS held, amount AS booked FROM stock_ledger
         UNION ALL SELECT character_id, kind, id, count, 0 FROM stock
     ) GROUP BY owner, kind, goods HAVING sum(held) <> sum(booked)";

type RowReader = fn(&Row) -> rusqlite::Result<()>;

/// Queries for the rows that the game may read, each with a reader that fails if the game's would. Format 1 has no
/// checksums, so there only these detect a damaged value.
const ROW_READERS: &[(&str, RowReader)] = &[
    (
        "SELECT name, class, look, experience, cycles, boss_wipes FROM characters",
        read::<(String, String, u8, u32, u32, u32)>,
    ),
    ("SELECT species, rarity FROM animals", read::<(String, Text<Rarity>)>),
    ("SELECT password, banned_for FROM accounts", read::<(Option<String>, Option<String>)>),
    ("SELECT subject, id, count FROM codex", read::<(Text<CodexSubject>, String, u32)>),
    ("SELECT perk FROM perks", read::<(String,)>),
    ("SELECT id FROM stock", read::<(String,)>),
    ("SELECT source FROM prizes", read::<(String,)>),
    ("SELECT code FROM climbs", read::<(String,)>),
    ("SELECT text, sound FROM notices", read::<(String, String)>),
    ("SELECT wounds, last_fight FROM climbers", read::<(Json<Vec<u32>>, Option<Json<LastFight>>)>),
    (
        "SELECT period, kind, reward_kind, target, progress, reward_amount FROM bounties",
        read::<(Text<Period>, Text<Task>, String, u16, u32, u16)>,
    ),
    (
        "SELECT cost_currency, cost_amount, result FROM seats WHERE NOT seen",
        read::<(Option<Text<Currency>>, Option<u32>, Option<Json<StoredResult>>)>,
    ),
];

fn read<T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>>(row: &Row) -> rusqlite::Result<()> {
    T::try_from(row).map(drop)
}

/// The result of an audit: row counts, and any faults found.
#[derive(Debug, Default)]
pub struct Audit {
    pub characters: i64,
    /// The number of items that have not been destroyed.
    pub items: i64,
    pub ledger_entries: i64,
    pub open_runs: i64,
    pub faults: Vec<String>,
    /// Whether there are faults, and all of them are unbalanced ledgers.
    pub is_only_unbalanced: bool,
}

impl fmt::Display for Audit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { characters, items, ledger_entries, open_runs, .. } = self;
        write!(
            formatter,
            "characters: {characters}, items: {items}, ledger entries: {ledger_entries}, open runs: {open_runs}"
        )
    }
}

impl Audit {
    fn failed(faults: Vec<String>) -> Self {
        Self { faults, ..Self::default() }
    }
}

/// Audits a database in one read transaction, so a server may write meanwhile. An error means that the file is
/// temporarily unavailable; any other read failure is reported as a fault.
pub fn audit(db: &Connection) -> Result<Audit, String> {
    match db.unchecked_transaction().and_then(|transaction| audit_in_transaction(&transaction)) {
        Ok(audit) => Ok(audit),
        Err(error) => as_fault(&error).map(|fault| Audit::failed(vec![fault])),
    }
}

/// Classifies a failed read: `Ok` with a fault if the file is to blame, or `Err` with a cause outside the file.
pub fn as_fault(error: &rusqlite::Error) -> Result<String, String> {
    match StoreError::from(error) {
        StoreError::Unavailable(cause) => Err(cause),
        _ => Ok(format!("the file is damaged: {}", error.to_string().escape_debug())),
    }
}

pub fn audit_in_transaction(transaction: &Connection) -> rusqlite::Result<Audit> {
    let lines = |sql: &str| -> rusqlite::Result<Vec<String>> {
        transaction.prepare(sql)?.query_map([], |row| row.get(0))?.take(MAX_FAULTS_PER_CHECK).collect()
    };
    let damage = lines("PRAGMA integrity_check")?;
    if damage != ["ok"] {
        let fault = |text: &String| format!("the file is damaged: {}", text.lines().last().unwrap_or_default());
        return Ok(Audit::failed(damage.iter().map(fault).collect()));
    }
    let damage = checksum_faults(transaction)?;
    if !damage.is_empty() {
        return Ok(Audit::failed(damage));
    }
    let mut faults = INVARIANT_QUERIES.iter().map(|rule| lines(rule)).collect::<rusqlite::Result<Vec<_>>>()?.concat();
    faults.extend(items::list_unreadable(transaction)?.into_iter().take(MAX_FAULTS_PER_CHECK));
    for (sql, read) in ROW_READERS {
        let table = sql.split("FROM ").nth(1).and_then(|rest| rest.split(' ').next()).unwrap_or_default();
        let mut query = transaction.prepare(sql)?;
        let error = query.query_map([], |row| Ok(read(row).err()))?.find_map(Result::transpose).transpose()?;
        faults.extend(error.map(|error| format!("a row of {table} cannot be read: {error}")));
    }
    let other_faults = faults.len();
    for (what, rows) in [("currency", UNBALANCED_CURRENCY), ("'of the ' || kind || ' ' || goods", UNBALANCED_STOCK)] {
        faults.extend(lines(&format!(
            "SELECT format('%s has %d %s, and the ledger says %d', name, held, {what}, booked)
             FROM ({rows}) JOIN characters ON id = owner"
        ))?);
    }
    let count = |from: &str| transaction.query_row(&format!("SELECT count(*) FROM {from}"), [], |row| row.get(0));
    Ok(Audit {
        characters: count("characters")?,
        items: count("items WHERE holder <> 'destroyed'")?,
        ledger_entries: count("ledger")?,
        open_runs: count("runs WHERE state = 'open'")?,
        is_only_unbalanced: other_faults == 0 && !faults.is_empty(),
        faults,
    })
}

fn checksum_faults(db: &Connection) -> rusqlite::Result<Vec<String>> {
    let Some(format) = schema::format(db)? else { return Ok(vec!["it is not a Blackthorn database".into()]) };
    let mismatches = match checksum::exists(db)? {
        true => checksum::mismatches(db)?,
        false if schema::is_first_format(db)? => Vec::new(),
        false => return Ok(vec![format!("the file is damaged: its tables are not those of format {format}")]),
    };
    if !(1..=schema::FORMAT).contains(&format) {
        return Ok(vec![format!("its header says format {format}, but no newer Blackthorn has written it")]);
    }
    Ok(mismatches.iter().map(|table| format!("the file is damaged: the table {table} fails its checksum")).collect())
}
