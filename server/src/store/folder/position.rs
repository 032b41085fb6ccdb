//! A database's commit position, which is used to compare backups with each other and with the live database.

use std::path::Path;

use protocol::{PublicKey, SecretKey};
use rusqlite::{Connection, Result};
use serde::{Deserialize, Serialize};

use super::copies;
use crate::store::db::checksum;
use crate::store::db::columns::scalar;

/// Which world a database belongs to, and how far along that world's history it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitPosition {
    /// The server's public key, which identifies the world.
    pub world: PublicKey,
    /// The number of commits that have changed the world. A restore raises it past that of every readable copy.
    pub generation: i64,
    /// The minimum id for new rows. Each restore raises it to a new value, so it also identifies the last restore in
    /// this database's history.
    pub id_floor: i64,
    /// The highest id of any account, character, animal, bounty or run, or `id_floor` if that is higher.
    pub last_id: i64,
    pub next_item_id: i64,
    /// Whether the database is newer than schema format 1. In format 1 a restore did not raise `generation`, so a
    /// higher one need not mean a later copy.
    pub has_checksums: bool,
}

impl CommitPosition {
    pub fn of(db: &Connection) -> Result<Self> {
        let has_checksums = checksum::exists(db)?;
        let id_floor = if has_checksums { "id_floor" } else { "1" };
        let last_ids = ["accounts", "characters", "animals", "bounties", "runs"]
            .map(|table| format!("(SELECT ifnull(max(id), 0) FROM {table})"))
            .join(", ");
        let sql = format!(
            "SELECT server_key, generation, {id_floor} AS id_floor,
                    max({id_floor}, {last_ids}) AS last_id, next_item_id FROM world"
        );
        db.prepare_cached(&sql)?.query_row([], |row| {
            Ok(Self {
                world: SecretKey(row.get("server_key")?).public(),
                generation: row.get("generation")?,
                id_floor: row.get("id_floor")?,
                last_id: row.get("last_id")?,
                next_item_id: row.get("next_item_id")?,
                has_checksums,
            })
        })
    }

    /// Reads the position of a file that may be damaged. Returns `None` if its `world` table is unreadable or fails its
    /// checksum.
    pub fn of_file(file: &Path) -> Option<Self> {
        let db = copies::open_read_only(file).ok()?;
        let position = Self::of(&db).ok()?;
        (!position.has_checksums || checksum::matches(&db, "world").ok()?).then_some(position)
    }

    /// Returns whether `live` descends from a copy at this position, and so holds all of that copy's progress.
    pub fn is_ancestor_of(self, live: &Connection) -> Result<bool> {
        let current = Self::of(live)?;
        if self.world != current.world || self.id_floor == current.id_floor || !current.has_checksums {
            return Ok((self.world, self.id_floor) == (current.world, current.id_floor)
                && self.generation <= current.generation);
        }
        let sql = "SELECT EXISTS (SELECT 1 FROM restores WHERE id_floor = ? AND generation >= ?)";
        live.query_row(sql, [self.id_floor, self.generation], scalar)
    }
}
