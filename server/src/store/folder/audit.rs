//! The database integrity audit: the file's structure, checksums, one holder per item, and balanced ledgers.

use std::fmt;

use game::content::Task;
use game::progression::bounty::Period;
use game::progression::codex::CodexSubject;
use protocol::{Currency, Rarity};
use rusqlite::Connection;

use crate::store::db::checks::{TableCheck, column};
use crate::store::db::columns::{Json, Text, scalar};
use crate::store::db::{checksum, schema};
use crate::store::error::StoreError;
use crate::store::inventory::items;
use crate::store::runs::results::StoredResult;
use crate::store::{payments, registry};

const MAX_FAULTS_PER_CHECK: usize = 20;

/// Queries that each return one message per fault. Some repeat the schema's `CHECK` constraints, because SQLite's
/// integrity check skips those on a read-only connection. It does cover types, keys and unique indexes.
const INVARIANTS: &[&str] = &[
    "SELECT 'the world has no key' WHERE NOT EXISTS (SELECT 1 FROM world)",
    "SELECT format('row %s of %s refers to a row of %s that is missing', rowid, \"table\", parent)
     FROM pragma_foreign_key_check",
    "SELECT format('item %d does not have exactly one holder', id) FROM items
     WHERE (character_id NOTNULL) + (animal_id NOTNULL) + (run_id NOTNULL) + (destroyed_for NOTNULL) <> 1
     OR CASE WHEN holder IN ('worn', 'stash') THEN character_id WHEN holder = 'animal' THEN animal_id
             WHEN holder = 'run' THEN run_id WHEN holder = 'destroyed' THEN destroyed_for END ISNULL",
    "SELECT format('%s has a negative balance', name) FROM characters WHERE min(crux, bank, aether, core, potion, token) < 0",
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
];

/// The query for characters whose ledger shows more or less in rewards than their awards gave. The table `awards` is
/// missing from databases of earlier formats.
const AWARDS_INVARIANT: &str =
    "SELECT format('%s has %d in rewards, and its awards gave %d', name, sum(booked), sum(paid)) FROM (
         SELECT character_id, amount AS booked, 0 AS paid FROM ledger WHERE reason = 'award'
         UNION ALL SELECT character_id, 0, paid FROM awards
     ) JOIN characters ON id = character_id GROUP BY id HAVING sum(booked) <> sum(paid)";

/// The query for accounts whose credits have fallen other than by a reversed payment, or below zero. The table
/// `credit_ledger` is missing from databases of earlier formats.
const CREDITS_INVARIANT: &str =
    "SELECT format('account %d has a negative credit total, or a deduction that is not a reversal', account_id)
     FROM credit_ledger GROUP BY account_id HAVING sum(amount) < 0 OR max(amount <= 0 AND reason <> 'reversal')";

/// SQL for the currency balances (`held`) that differ from their ledger's total (`booked`).
pub const UNBALANCED_CURRENCY: &str = "SELECT owner, currency, sum(held) AS held, sum(booked) AS booked FROM (
         SELECT character_id AS owner, currency, 0 AS held, amount AS booked FROM ledger
         UNION ALL SELECT id, 'crux', crux, 0 FROM characters UNION ALL SELECT id, 'bank', bank, 0 FROM characters
         UNION ALL SELECT id, 'aether', aether, 0 FROM characters UNION ALL SELECT id, 'core', core, 0 FROM characters
         UNION ALL SELECT id, 'potion', potion, 0 FROM characters UNION ALL SELECT id, 'token', token, 0 FROM characters
     ) GROUP BY owner, currency HAVING sum(held) <> sum(booked)";
/// SQL for the counts of supplies and crates (`held`) that differ from their ledger's total (`booked`).
pub const UNBALANCED_STOCK: &str = "SELECT owner, kind, goods, sum(held) AS held, sum(booked) AS booked FROM (
         SELECT character_id AS owner, kind, goods, 0 AS held, amount AS booked FROM stock_ledger
         UNION ALL SELECT character_id, kind, id, count, 0 FROM stock
     ) GROUP BY owner, kind, goods HAVING sum(held) <> sum(booked)";

/// The columns that the audit tries to read, in the tables that belong to no mode.
const TABLES: &[TableCheck] = &[
    TableCheck::new(
        "characters",
        &[
            column::<String>("name"),
            column::<String>("class"),
            column::<u8>("look"),
            column::<u32>("experience"),
            column::<u32>("cycles"),
            column::<u32>("boss_wipes"),
        ],
    ),
    TableCheck::new("animals", &[column::<String>("species"), column::<Text<Rarity>>("rarity")]),
    TableCheck::new("accounts", &[column::<Option<String>>("password"), column::<Option<String>>("banned_for")]),
    TableCheck::new(
        "codex",
        &[column::<Text<CodexSubject>>("subject"), column::<String>("id"), column::<u32>("count")],
    ),
    TableCheck::new("perks", &[column::<String>("perk")]),
    TableCheck::new("stock", &[column::<String>("id")]),
    TableCheck::new("prizes", &[column::<String>("source")]),
    TableCheck::new("notices", &[column::<String>("text"), column::<String>("sound")]),
    TableCheck::new(
        "bounties",
        &[
            column::<Text<Period>>("period"),
            column::<Text<Task>>("kind"),
            column::<String>("reward_kind"),
            column::<u16>("target"),
            column::<u32>("progress"),
            column::<u16>("reward_amount"),
        ],
    ),
    TableCheck::new(
        "seats",
        &[
            column::<Option<Text<Currency>>>("cost_currency"),
            column::<Option<u32>>("cost_amount"),
            column::<Option<Json<StoredResult>>>("result"),
        ],
    )
    .only_where("NOT seen"),
];

/// The result of an audit: row counts, and any faults found.
#[derive(Debug, Default)]
pub struct Audit {
    pub characters: i64,
    /// The number of items that have not been destroyed.
    pub items: i64,
    pub ledger_entries: i64,
    pub open_runs: i64,
    pub faults: Vec<String>,
    /// Whether there are faults, and each is a balance or stock count that differs from its ledger's total.
    pub has_only_ledger_faults: bool,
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
    let damage = query_faults(transaction, "PRAGMA integrity_check")?;
    if damage != ["ok"] {
        let fault = |text: &String| format!("the file is damaged: {}", text.lines().last().unwrap_or_default());
        return Ok(Audit::failed(damage.iter().map(fault).collect()));
    }
    let damage = checksum_faults(transaction)?;
    if !damage.is_empty() {
        return Ok(Audit::failed(damage));
    }
    let mut faults = invariant_faults(transaction)?;
    faults.extend(unreadable_rows(transaction)?);
    let unbalanced = ledger_faults(transaction)?;
    let is_only_unbalanced = faults.is_empty() && !unbalanced.is_empty();
    faults.extend(unbalanced);
    let count = |from: &str| transaction.query_row(&format!("SELECT count(*) FROM {from}"), [], scalar);
    Ok(Audit {
        characters: count("characters")?,
        items: count("items WHERE holder <> 'destroyed'")?,
        ledger_entries: count("ledger")?,
        open_runs: count("runs WHERE state = 'open'")?,
        has_only_ledger_faults: is_only_unbalanced,
        faults,
    })
}

/// Runs a query that returns one message per fault, and keeps the first `MAX_FAULTS_PER_CHECK`.
fn query_faults(db: &Connection, sql: &str) -> rusqlite::Result<Vec<String>> {
    db.prepare(sql)?.query_map([], scalar)?.take(MAX_FAULTS_PER_CHECK).collect()
}

fn invariant_faults(db: &Connection) -> rusqlite::Result<Vec<String>> {
    let empty_runs = format!(
        "SELECT format('run %d is open, and nobody is in it', id) FROM runs WHERE state = 'open'
         AND NOT EXISTS (SELECT 1 FROM seats WHERE run_id = runs.id AND result IS NULL)
         AND NOT EXISTS (SELECT 1 FROM ({}) WHERE run_id = runs.id)",
        registry::SEATLESS_RUNS_SQL
    );
    let others = registry::AUDIT_CHECKS.iter().flat_map(|checks| checks.invariants).copied();
    let mut faults = Vec::new();
    let awards = db.table_exists(None, "awards")?.then_some(AWARDS_INVARIANT);
    let credits = db.table_exists(None, "credit_ledger")?.then_some(CREDITS_INVARIANT);
    let invoices = if db.table_exists(None, "invoices")? { payments::audit::INVARIANTS } else { &[] };
    let shared = INVARIANTS.iter().chain(invoices).copied();
    for sql in shared.chain([empty_runs.as_str()]).chain(awards).chain(credits).chain(others) {
        faults.extend(query_faults(db, sql)?);
    }
    Ok(faults)
}

fn unreadable_rows(db: &Connection) -> rusqlite::Result<Vec<String>> {
    let mut faults = items::list_unreadable(db)?;
    faults.truncate(MAX_FAULTS_PER_CHECK);
    for table in TABLES.iter().chain(registry::AUDIT_CHECKS.iter().flat_map(|checks| checks.tables)) {
        faults.extend(table.first_fault(db)?);
    }
    if db.table_exists(None, "invoices")? {
        faults.extend(payments::audit::first_unreadable(db)?);
    }
    Ok(faults)
}

fn ledger_faults(db: &Connection) -> rusqlite::Result<Vec<String>> {
    let mut faults = Vec::new();
    for (what, rows) in [("currency", UNBALANCED_CURRENCY), ("'of the ' || kind || ' ' || goods", UNBALANCED_STOCK)] {
        let sql = format!(
            "SELECT format('%s has %d %s, and the ledger says %d', name, held, {what}, booked)
             FROM ({rows}) JOIN characters ON id = owner"
        );
        faults.extend(query_faults(db, &sql)?);
    }
    Ok(faults)
}

fn checksum_faults(db: &Connection) -> rusqlite::Result<Vec<String>> {
    let Some(format) = schema::format_version(db)? else { return Ok(vec!["it is not a Blackthorn database".into()]) };
    let mismatches = if checksum::exists(db)? {
        checksum::mismatches(db)?
    } else if schema::is_first_format(db)? {
        Vec::new()
    } else {
        return Ok(vec![format!("the file is damaged: its tables are not those of format {format}")]);
    };
    if !(1..=schema::FORMAT_VERSION).contains(&format) {
        return Ok(vec![format!("its header says format {format}, but no newer Blackthorn has written it")]);
    }
    Ok(mismatches.iter().map(|table| format!("the file is damaged: the table {table} fails its checksum")).collect())
}
