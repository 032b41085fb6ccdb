//! Connections to a database file, its format number, and migrations.

use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Result};

use super::checksum;

const APPLICATION_ID: i64 = i32::from_be_bytes(*b"BLKT") as i64;
pub const MIGRATIONS: &[&str] =
    &[include_str!("../migrations/001_foundation.sql"), include_str!("../migrations/002_integrity.sql")];
/// The format that this release writes: the number of its last migration.
pub const FORMAT: i64 = MIGRATIONS.len() as i64;

pub fn open_read_only(file: &Path) -> Result<Connection> {
    let db = open(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // In KiB. With the usual 2 MB, every backup would leave a serving process that much larger.
    db.pragma_update(None, "cache_size", -128)?;
    Ok(db)
}

/// The file must exist, so that it is never made with SQLite's default permissions. Writes leave the checksums behind
/// until [`checksum::track`] or [`checksum::record`] is called.
pub fn open_writable(file: &Path) -> Result<Connection> {
    let db = open(file, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
    Ok(db)
}

fn open(file: &Path, mode: OpenFlags) -> Result<Connection> {
    // A relative name that starts with "file:" would be read as a URI.
    let db = Connection::open_with_flags(Path::new(".").join(file), mode | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    checksum::register(&db)?;
    Ok(db)
}

/// The number of the last migration, if the database is one of ours.
pub fn format(db: &Connection) -> Result<Option<i64>> {
    let pragma = |name| db.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    Ok((pragma("application_id")? == APPLICATION_ID).then_some(pragma("user_version")?))
}

/// Whether a later release wrote it. The checksum must agree, or the format number may only be damaged.
pub fn is_newer(db: &Connection) -> Result<bool> {
    Ok(format(db)? > Some(FORMAT) && checksum::exists(db)? && checksum::schema_matches(db)?)
}

/// Whether the schema is exactly that of format 1, which has no checksums to show it.
pub fn is_first_format(db: &Connection) -> Result<bool> {
    let definitions = |db: &Connection| -> Result<Vec<String>> {
        let sql = "SELECT sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*'";
        db.prepare(sql)?.query_map([], |row| row.get(0))?.collect()
    };
    let model = Connection::open_in_memory()?;
    model.execute_batch(MIGRATIONS[0])?;
    let found = definitions(db)?;
    Ok(format(db)? == Some(1) && definitions(&model)?.iter().all(|definition| found.contains(definition)))
}

/// Runs the migrations that are due, and takes any checksums that are missing. The database must have passed its audit.
pub fn upgrade(db: &Connection, migrations: &[&str]) -> Result<()> {
    let due = &migrations[format(db)?.unwrap_or(0) as usize..];
    if due.is_empty() && checksum::all(db)?.iter().all(Option::is_some) {
        return Ok(());
    }
    let transaction = db.unchecked_transaction()?;
    due.iter().try_for_each(|migration| db.execute_batch(migration))?;
    db.pragma_update(None, "user_version", migrations.len() as i64)?;
    checksum::record(db)?;
    transaction.commit()
}
