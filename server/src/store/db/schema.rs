//! The schema's format number and migrations, and opening SQLite connections.

use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Result};

use super::columns::scalar;
use super::{checksum, fat_vfs};
use crate::os::files;

const APPLICATION_ID: i64 = i32::from_be_bytes(*b"BLKT") as i64;
pub const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/001_foundation.sql"),
    include_str!("../migrations/002_integrity.sql"),
    include_str!("../migrations/003_builds.sql"),
    include_str!("../migrations/004_tower.sql"),
    include_str!("../migrations/005_campaign.sql"),
    include_str!("../migrations/006_cosmetics.sql"),
    include_str!("../migrations/007_services.sql"),
];
/// The format that this release writes: the number of its last migration.
pub const FORMAT_VERSION: i64 = MIGRATIONS.len() as i64;

pub fn open_read_only(file: &Path) -> Result<Connection> {
    let db = open(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // Limit the cache to 128 KiB (a negative size is in KiB). With the default of 2 MB, every backup would grow the
    // server's memory by that much.
    db.pragma_update(None, "cache_size", -128)?;
    Ok(db)
}

/// Opens a database for writing. The file must exist, so that it is never created with SQLite's default permissions.
///
/// The database's stored triggers are disabled, so writes leave the checksums stale unless the caller uses
/// [`checksum::track`] or [`checksum::recompute_all`].
pub fn open_writable(file: &Path) -> Result<Connection> {
    let db = open(file, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
    Ok(db)
}

fn open(file: &Path, mode: OpenFlags) -> Result<Connection> {
    // Put "./" before a relative name, because SQLite reads a name that starts with "file:" as a URI.
    let path = Path::new(".").join(file);
    let flags = mode | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = match files::is_on_fat(&path) {
        true => Connection::open_with_flags_and_vfs(path, flags, fat_vfs::name())?,
        false => Connection::open_with_flags(path, flags)?,
    };
    checksum::register(&db)?;
    Ok(db)
}

/// Returns the number of the last migration applied, or `None` if this is not a Blackthorn database.
pub fn format_version(db: &Connection) -> Result<Option<i64>> {
    let pragma = |name| db.pragma_query_value(None, name, scalar::<i64>);
    Ok((pragma("application_id")? == APPLICATION_ID).then_some(pragma("user_version")?))
}

/// Returns whether a later release wrote the database. A higher format number counts only if the schema's checksum
/// matches, since the number itself may be damaged.
pub fn is_newer(db: &Connection) -> Result<bool> {
    Ok(format_version(db)? > Some(FORMAT_VERSION) && checksum::exists(db)? && checksum::schema_matches(db)?)
}

/// Returns whether the schema is that of format 1, by comparing definitions, since format 1 has no checksums.
pub fn is_first_format(db: &Connection) -> Result<bool> {
    let definitions = |db: &Connection| -> Result<Vec<String>> {
        let sql = "SELECT sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*'";
        db.prepare(sql)?.query_map([], scalar)?.collect()
    };
    let model = Connection::open_in_memory()?;
    model.execute_batch(MIGRATIONS[0])?;
    let found = definitions(db)?;
    Ok(format_version(db)? == Some(1) && definitions(&model)?.iter().all(|definition| found.contains(definition)))
}

/// Runs pending migrations, and computes any missing checksums. The database must have passed its audit.
pub fn upgrade(db: &Connection, migrations: &[&str]) -> Result<()> {
    let pending = &migrations[format_version(db)?.unwrap_or(0) as usize..];
    if pending.is_empty() && checksum::read_all(db)?.iter().all(Option::is_some) {
        return Ok(());
    }
    let transaction = db.unchecked_transaction()?;
    for migration in pending {
        db.execute_batch(migration)?;
    }
    db.pragma_update(None, "user_version", migrations.len() as i64)?;
    checksum::recompute_all(db)?;
    transaction.commit()
}
