//! Opening a data folder: the lock, the checks, recovery and migrations.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use protocol::SecretKey;
use rusqlite::{Connection, ErrorCode, params};
use rusqlite_migration::{M, Migrations};
use rustix::fs::OFlags;

use super::tx::explain;
use super::{backups, fat};
use crate::clock::{Calendar, Entropy, GameClock};

pub(super) const FILE: &str = "blackthorn.db";
pub(super) const LOCK: &str = "lock";
pub(super) const BEFORE_RESTORE: &str = "before-restore";
const APPLICATION_ID: i64 = i32::from_be_bytes(*b"BLKT") as i64;
const MIGRATIONS: &[M] = &[M::up(include_str!("migrations/001_foundation.sql"))];

/// Where a world is kept, which decides how it guards against damage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// A server's disk, with an owner to call on. A damaged database is refused.
    Disk,
    /// A handheld's memory card. The world keeps two backups, and goes back to one by itself.
    Card,
}

/// An open, checked and migrated data folder.
pub struct Database {
    pub(super) db: Connection,
    pub(super) folder: PathBuf,
    pub(super) medium: Medium,
    pub(super) calendar: Calendar,
    pub(super) clock: GameClock,
    key: SecretKey,
    recovered: bool,
    _lock: File,
}

impl Database {
    pub fn open(folder: &Path, medium: Medium, calendar: Calendar, entropy: &Entropy) -> Result<Self> {
        let lock = lock(folder, medium)?;
        let path = folder.join(FILE);
        let recovered = check(&path, medium)?;
        // The check has folded in and deleted the last log.
        fat::sync_names_beside(&path)?;
        let mut db = Connection::open(&path)?;
        let today = calendar();
        let found = |db: &Connection| {
            let sql = "INSERT INTO world VALUES (1, ?1, 1, ?2, ?2, 0, 0) ON CONFLICT DO NOTHING";
            Ok(db.execute(sql, params![entropy.bytes(), today.max(0)])?)
        };
        migrate(&mut db, folder, MIGRATIONS).and_then(|()| found(&db)).map_err(|error| {
            let cause = error.downcast_ref().map_or_else(|| format!("{error:#}"), explain);
            anyhow!("cannot write to {}: {cause}", path.display())
        })?;
        let (key, clock) = db.query_row("SELECT server_key, game_time, wall_time FROM world", [], |row| {
            Ok((SecretKey(row.get(0)?), GameClock::resume(row.get(1)?, row.get(2)?, today)))
        })?;
        Ok(Self { db, folder: folder.into(), medium, calendar, clock, key, recovered, _lock: lock })
    }

    /// The server's identity. It is kept in the database, so every backup has it.
    pub fn key(&self) -> &SecretKey {
        &self.key
    }

    /// Whether the database was damaged, and a backup has taken its place.
    pub fn was_recovered(&self) -> bool {
        self.recovered
    }
}

/// A folder that it makes is private, since it will hold a key.
pub(super) fn lock(folder: &Path, medium: Medium) -> Result<File> {
    let made = fat::make_folder(folder);
    // Root may be working in a folder that the service can put links in.
    let no_links = OFlags::NOFOLLOW.bits() as i32;
    let open = |()| File::options().append(true).create(true).custom_flags(no_links).open(folder.join(LOCK));
    let file = made.and_then(open).with_context(|| format!("cannot write to the folder {}", folder.display()))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            bail!("{} is in use by another Blackthorn; close that one first", folder.display())
        }
        Err(TryLockError::Error(error)) if medium == Medium::Disk => {
            bail!("cannot lock {}: {error}; keep the data on a local disk", folder.display())
        }
        // A card may have no locks, and a handheld runs one game at a time.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}

/// Makes sure that `path` is sound or absent, and returns whether that took a backup. Nothing is ever deleted.
fn check(path: &Path, medium: Medium) -> Result<bool> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let backup = || backups::newest(folder).filter(|_| medium == Medium::Card);
    let inspected = inspect(path);
    if let Ok((Some(format), _)) = inspected {
        refuse_newer(path, format)?;
    }
    let (fault, backup) = match inspected {
        // A card that loses power can leave an empty file, or none. A new world would hide that the old one is gone.
        Ok((None, verdict)) if verdict == EMPTY => match backup() {
            None if backups::shelved(folder).is_empty() && !aside(path, BEFORE_RESTORE, 1).exists() => {
                return Ok(false);
            }
            backup => (verdict, backup),
        },
        Ok((None, _)) => ("it is not a Blackthorn database".into(), backup()),
        Ok((_, verdict)) if verdict == "ok" => return Ok(false),
        Ok((_, verdict)) => (verdict, backup()),
        Err(error)
            if matches!(error.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)) =>
        {
            (error.to_string(), backup())
        }
        Err(error) => bail!("cannot open {}: {}", path.display(), explain(&error)),
    };
    let fault = fault.lines().last().unwrap_or_default();
    let Some(backup) = backup else {
        let newest = backups::shelved(folder).pop().map_or("FILE".into(), |(_, newest)| newest.display().to_string());
        let remedy = match medium {
            Medium::Disk => {
                format!("go back to a backup with `blackthorn-server restore {newest} --data-dir {}`", folder.display())
            }
            Medium::Card => "put a backup in its place".into(),
        };
        bail!("{} is damaged ({fault}); {remedy}", path.display())
    };
    tracing::warn!("{} is damaged ({fault}); going back to {}", path.display(), backup.display());
    set_aside(path, "damaged")?;
    fs::copy(backup, path)?;
    File::open(path)?.sync_all()?;
    Ok(true)
}

/// Renames a database and its log to the first free `name-N.db`, and returns that, if there was anything to rename.
pub(super) fn set_aside(path: &Path, name: &str) -> Result<Option<PathBuf>> {
    let mut names = (1..).map(|number| aside(path, name, number));
    let is_free = |aside: &PathBuf| !aside.exists() && !suffixed(aside, "-wal").exists();
    let (aside, existed) = (names.find(is_free).unwrap_or_default(), path.exists());
    // The database goes first. Left without its log, it would open, and lack the last commits.
    for suffix in ["", "-wal", "-shm"] {
        let [from, to] = [path, &aside].map(|path| suffixed(path, suffix));
        if from.exists() {
            fs::rename(from, to)?;
        }
    }
    Ok(existed.then_some(aside))
}

fn aside(path: &Path, name: &str, number: u32) -> PathBuf {
    path.with_file_name(format!("{name}-{number}.db"))
}

pub(super) fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The number of the last migration, if the database is one of ours.
pub(super) fn format(db: &Connection) -> rusqlite::Result<Option<i64>> {
    let pragma = |name| db.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    Ok((pragma("application_id")? == APPLICATION_ID).then_some(pragma("user_version")?))
}

pub(super) fn refuse_newer(path: &Path, format: i64) -> Result<()> {
    let is_known = format <= MIGRATIONS.len() as i64;
    ensure!(is_known, "{} was made by a newer Blackthorn (format {format}); update this one", path.display());
    Ok(())
}

const EMPTY: &str = "it is missing or empty";

/// The format, and SQLite's verdict on the file or else [`EMPTY`].
fn inspect(path: &Path) -> rusqlite::Result<(Option<i64>, String)> {
    // SQLite would delete the log of such a file, and that may be all that is left.
    if fs::metadata(path).is_ok_and(|file| file.len() == 0) || !path.exists() {
        return Ok((None, EMPTY.into()));
    }
    let db = Connection::open(path)?;
    let has_tables = db.query_row("SELECT EXISTS (SELECT 1 FROM sqlite_schema)", [], |row| row.get(0))?;
    let verdict = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    Ok((format(&db)?, if has_tables { verdict } else { EMPTY.into() }))
}

fn migrate(db: &mut Connection, folder: &Path, migrations: &[M]) -> Result<()> {
    let journal: String = db.query_row("PRAGMA journal_mode = WAL", [], |row| row.get(0))?;
    ensure!(journal == "wal", "the folder {} cannot hold a write-ahead log", folder.display());
    db.execute_batch("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 8000000;")?;
    db.set_prepared_statement_cache_capacity(192);
    let version: i64 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if (1..migrations.len() as i64).contains(&version) {
        backups::copy(db, &folder.join(format!("before-format-{}.db", migrations.len())))
            .context("cannot back the database up before upgrading it")?;
    }
    Migrations::from_slice(migrations).to_latest(db).context("cannot upgrade the database")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(folder: &Path, medium: Medium) -> Result<Database> {
        Database::open(folder, medium, || 0, &Entropy::from_system().unwrap())
    }

    fn refusal(folder: &Path, medium: Medium) -> String {
        format!("{:#}", open(folder, medium).err().expect("the folder should be refused"))
    }

    #[test]
    fn a_folder_has_one_owner_at_a_time_and_keeps_its_key() {
        let folder = tempfile::tempdir().unwrap();
        let first = open(folder.path(), Medium::Disk).unwrap();
        assert!(refusal(folder.path(), Medium::Disk).contains("in use by another Blackthorn"));
        let key = first.key().clone();
        drop(first);
        assert_eq!(open(folder.path(), Medium::Disk).unwrap().key(), &key);
    }

    #[test]
    fn a_newer_or_damaged_database_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(FILE);
        open(folder.path(), Medium::Disk).unwrap().db.pragma_update(None, "user_version", 99).unwrap();
        for (bytes, words) in
            [(fs::read(&path).unwrap(), "newer Blackthorn (format 99)"), (vec![7; 9000], "is damaged")]
        {
            fs::write(&path, &bytes).unwrap();
            assert!(refusal(folder.path(), Medium::Card).contains(words));
            assert_eq!(fs::read(&path).unwrap(), bytes);
        }
    }

    #[test]
    fn a_card_goes_back_to_its_newest_sound_backup() {
        let damages: [fn(&Path); 3] = [
            |path| fs::write(path, [7; 9000]).unwrap(),
            |path| fs::remove_file(path).unwrap(),
            |path| File::options().write(true).open(path).unwrap().set_len(9000).unwrap(),
        ];
        for (damage, spoil_newest) in damages.into_iter().zip([false, false, true]) {
            let folder = tempfile::tempdir().unwrap();
            let world = open(folder.path(), Medium::Card).unwrap();
            for generation in 1..=3 {
                world.db.execute("UPDATE world SET generation = ?", [generation]).unwrap();
                backups::rotate(&world.db, folder.path()).unwrap();
            }
            drop(world);
            damage(&folder.path().join(FILE));
            let remains = folder.path().join(FILE).exists();
            if spoil_newest {
                damage(&backups::newest(folder.path()).unwrap());
            }
            let world = open(folder.path(), Medium::Card).unwrap();
            let generation: i64 = world.db.query_row("SELECT generation FROM world", [], |row| row.get(0)).unwrap();
            assert_eq!((world.was_recovered(), generation), (true, if spoil_newest { 2 } else { 3 }));
            assert_eq!(folder.path().join("damaged-1.db").exists(), remains);
        }
    }

    #[test]
    fn a_backup_is_taken_before_a_migration() {
        let folder = tempfile::tempdir().unwrap();
        let mut world = open(folder.path(), Medium::Disk).unwrap();
        let later = [MIGRATIONS, &[M::up("DROP TABLE requests")]].concat();
        migrate(&mut world.db, folder.path(), &later).unwrap();
        let backup = Connection::open(folder.path().join(format!("before-format-{}.db", later.len()))).unwrap();
        assert!(
            backup.prepare("SELECT * FROM requests").is_ok() && world.db.prepare("SELECT * FROM requests").is_err()
        );
    }
}
