//! Per-table checksums, because SQLite's integrity check misses a changed value if the file's structure is intact.
//!
//! A table's checksum is the sum of its rows' CRC-32s, so triggers can keep it up to date inside each transaction.
//! Every later schema format must compute checksums in the same way, because this release uses them to tell a newer
//! database from one whose format number is damaged.

use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension, Result, params};

use super::columns::scalar;

/// The name of SQLite's schema table, whose checksum also covers the format number (`user_version`).
const SCHEMA: &str = "sqlite_schema";

/// Registers the SQL function `row_crc` on a connection. Checksums cannot be computed or tracked without it.
pub fn register(db: &Connection) -> Result<()> {
    db.create_scalar_function("row_crc", -1, FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC, row_crc)
}

fn row_crc(row: &mut Context) -> Result<u32> {
    let mut crc = crc32fast::Hasher::new();
    let mut add = |kind: u8, bytes: &[u8]| {
        crc.update(&[kind]);
        crc.update(&(bytes.len() as u32).to_le_bytes());
        crc.update(bytes);
    };
    for column in 0..row.len() {
        match row.get_raw(column) {
            ValueRef::Null => add(0, &[]),
            ValueRef::Integer(number) => add(1, &number.to_le_bytes()),
            ValueRef::Real(number) => add(2, &number.to_le_bytes()),
            ValueRef::Text(bytes) => add(3, bytes),
            ValueRef::Blob(bytes) => add(4, bytes),
        }
    }
    Ok(crc.finalize())
}

/// Returns whether the database has checksums. Schema format 1 has none.
pub fn exists(db: &Connection) -> Result<bool> {
    db.query_row("SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'checksums')", [], scalar)
}

/// Returns the tables that fail their checksum.
pub fn mismatches(db: &Connection) -> Result<Vec<String>> {
    if !schema_matches(db)? {
        return Ok(vec![SCHEMA.into()]);
    }
    let mut mismatches = Vec::new();
    for table in tables(db)? {
        if !matches(db, &table)? {
            mismatches.push(table);
        }
    }
    Ok(mismatches)
}

pub fn schema_matches(db: &Connection) -> Result<bool> {
    matches(db, SCHEMA)
}

/// Returns whether a table matches its checksum. A table that another program has edited has no checksum, and passes.
pub fn matches(db: &Connection, table: &str) -> Result<bool> {
    let stored =
        |name| db.query_row("SELECT sum FROM checksums WHERE name = ?", [name], scalar::<Option<i64>>).optional();
    match stored(table)? {
        Some(Some(sum)) => Ok(sum == compute(db, table)?),
        Some(None) => Ok(true),
        // The table has no row in `checksums`. That is damage, unless the owner has changed the schema by hand and
        // cleared the schema's checksum to say so.
        None => Ok(stored(SCHEMA)? == Some(None)),
    }
}

/// Returns every checksum, ordered by table name. Two copies of a world with equal checksums hold the same rows.
pub fn read_all(db: &Connection) -> Result<Vec<Option<i64>>> {
    db.prepare_cached("SELECT sum FROM checksums ORDER BY name")?.query_map([], scalar)?.collect()
}

/// Recomputes every checksum. Also stores triggers in the database that clear a table's checksum when another program
/// edits the table, so that the edit is not mistaken for damage.
pub fn recompute_all(db: &Connection) -> Result<()> {
    let tables = tables(db)?;
    for table in &tables {
        for event in ["INSERT", "UPDATE", "DELETE"] {
            db.execute_batch(&format!(
                "CREATE TRIGGER IF NOT EXISTS \"{table}_foreign_{event}\" AFTER {event} ON \"{table}\" \
                 BEGIN UPDATE checksums SET sum = NULL WHERE name = '{table}'; END"
            ))?;
        }
    }
    db.execute("DELETE FROM checksums", [])?;
    for table in tables.iter().map(String::as_str).chain([SCHEMA]) {
        db.execute("INSERT INTO checksums VALUES (?, ?)", params![table, compute(db, table)?])?;
    }
    Ok(())
}

/// Adds temporary triggers that make this connection's writes update the checksums. The database's stored triggers,
/// which would clear them, must be disabled on this connection.
pub fn track(db: &Connection) -> Result<()> {
    // Without this, a row that REPLACE deletes would fire no trigger.
    db.pragma_update(None, "recursive_triggers", true)?;
    for table in tables(db)? {
        let columns = columns(db, &table)?;
        let [old, new] = ["old.", "new."].map(|row| crc_of(&columns, row));
        let changes =
            [("INSERT", format!("+ {new}")), ("UPDATE", format!("+ {new} - {old}")), ("DELETE", format!("- {old}"))];
        for (event, change) in changes {
            db.execute_batch(&format!(
                "CREATE TEMP TRIGGER \"{table}_{event}\" AFTER {event} ON main.\"{table}\" \
                 BEGIN UPDATE checksums SET sum = sum {change} WHERE name = '{table}'; END"
            ))?;
        }
    }
    Ok(())
}

fn compute(db: &Connection, table: &str) -> Result<i64> {
    let sql = match table {
        SCHEMA => "SELECT sum(row_crc(type, name, tbl_name, sql)) + (SELECT user_version FROM pragma_user_version)
                   FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*'"
            .into(),
        _ => format!("SELECT ifnull(sum({}), 0) FROM \"{table}\"", crc_of(&columns(db, table)?, "")),
    };
    db.query_row(&sql, [], scalar)
}

/// Returns the SQL for a row's CRC. `row` is put before each column's name: `old.` or `new.` in a trigger, and
/// otherwise nothing.
fn crc_of(columns: &[String], row: &str) -> String {
    let values: Vec<String> = columns.iter().map(|column| format!("{row}\"{column}\"")).collect();
    format!("row_crc({})", values.join(", "))
}

fn tables(db: &Connection) -> Result<Vec<String>> {
    let sql =
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name <> 'checksums'";
    db.prepare(sql)?.query_map([], scalar)?.collect()
}

fn columns(db: &Connection, table: &str) -> Result<Vec<String>> {
    db.prepare("SELECT name FROM pragma_table_info(?) ORDER BY cid")?.query_map([table], scalar)?.collect()
}
