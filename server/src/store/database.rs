//! Opening a data folder: the lock, the checks, recovery and migrations.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use protocol::SecretKey;
use rusqlite::{Connection, ErrorCode, params};
use rusqlite_migration::{M, Migrations};

use super::backups;
use crate::clock::{Calendar, Entropy, GameClock};

const FILE: &str = "blackthorn.db";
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
        let lock = lock(folder)?;
        let path = folder.join(FILE);
        let recovered = check(&path, medium)?;
        let mut db = Connection::open(&path)?;
        migrate(&mut db, folder, MIGRATIONS)?;
        let today = calendar();
        db.execute(
            "INSERT INTO world VALUES (1, ?1, 1, ?2, ?2, 0, 0) ON CONFLICT DO NOTHING",
            params![entropy.bytes(), today.max(0)],
        )
        .with_context(|| format!("cannot write to {}", path.display()))?;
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

fn lock(folder: &Path) -> Result<File> {
    let file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock")));
    let file = file.with_context(|| format!("cannot write to the folder {}", folder.display()))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            bail!("{} is in use by another Blackthorn; close that one first", folder.display())
        }
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}

/// Makes sure that `path` is sound or absent, and returns whether that took a backup. Nothing is ever deleted.
fn check(path: &Path, medium: Medium) -> Result<bool> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let backup = || backups::newest(folder).filter(|_| medium == Medium::Card);
    let (fault, backup) = match inspect(path) {
        Ok((version, _)) if version > MIGRATIONS.len() as i64 => {
            bail!("{} was made by a newer Blackthorn (format {version}); update this one", path.display())
        }
        // A card that loses power can leave an empty file, or none.
        Ok((0, _)) => match backup() {
            Some(backup) => ("it is empty".into(), Some(backup)),
            None => return Ok(false),
        },
        Ok((_, verdict)) if verdict == "ok" => return Ok(false),
        Ok((_, verdict)) => (verdict, backup()),
        Err(error)
            if matches!(error.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)) =>
        {
            (error.to_string(), backup())
        }
        Err(error) => bail!("cannot open {}: {error}", path.display()),
    };
    let fault = fault.lines().last().unwrap_or_default();
    let backup = backup.ok_or_else(|| anyhow!("{} is damaged ({fault}); put a backup in its place", path.display()))?;
    tracing::warn!("{} is damaged ({fault}); going back to {}", path.display(), backup.display());
    let aside = (1..).map(|n| folder.join(format!("damaged-{n}.db"))).find(|aside| !aside.exists()).unwrap_or_default();
    for suffix in ["-wal", "-shm", ""] {
        let [from, to] = [path, &aside].map(|path| PathBuf::from(format!("{}{suffix}", path.display())));
        if from.exists() {
            fs::rename(from, to)?;
        }
    }
    fs::copy(backup, path)?;
    Ok(true)
}

/// The format's number, and SQLite's verdict on the file.
fn inspect(path: &Path) -> rusqlite::Result<(i64, String)> {
    let db = Connection::open(path)?;
    let version = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok((version, db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?))
}

fn migrate(db: &mut Connection, folder: &Path, migrations: &[M]) -> Result<()> {
    let journal: String = db.query_row("PRAGMA journal_mode = WAL", [], |row| row.get(0))?;
    ensure!(journal == "wal", "the folder {} cannot hold a write-ahead log", folder.display());
    db.execute_batch("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")?;
    db.set_prepared_statement_cache_capacity(64);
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
            if spoil_newest {
                damage(&backups::newest(folder.path()).unwrap());
            }
            let world = open(folder.path(), Medium::Card).unwrap();
            let generation: i64 = world.db.query_row("SELECT generation FROM world", [], |row| row.get(0)).unwrap();
            assert_eq!((world.was_recovered(), generation), (true, if spoil_newest { 2 } else { 3 }));
            assert!(folder.path().join("damaged-1.db").exists());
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
