//! What a job is given inside a transaction, and how it can fail.

use std::path::Path;

use game::content::Content;
use rusqlite::{Connection, ErrorCode, Params, Row};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// The rules say no. The text is for the player.
    #[error("{0}")]
    Refused(String),
    #[error("the world could not be saved: {0}")]
    Failed(String),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Failed(explain(&error))
    }
}

const DISK_FULL: &str = "the disk is full";

/// In words that tell an owner what to mend.
pub(super) fn explain(error: &rusqlite::Error) -> String {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => DISK_FULL.into(),
        Some(ErrorCode::DatabaseBusy) => "another program has locked the database".into(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => "the database is damaged".into(),
        Some(ErrorCode::SystemIoFailure) => "the disk is full or failing".into(),
        _ => error.to_string(),
    }
}

impl From<std::io::Error> for StoreError {
    fn from(error: std::io::Error) -> Self {
        Self::Failed(if error.kind() == std::io::ErrorKind::StorageFull { DISK_FULL.into() } else { error.to_string() })
    }
}

pub(crate) type Result<T> = std::result::Result<T, StoreError>;

pub(crate) fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(StoreError::Refused(reason.into()))
}

/// A job's view of the store. All that it writes to the database is committed together, or not at all.
pub(crate) struct Tx<'a> {
    pub(super) db: &'a Connection,
    pub(super) folder: &'a Path,
    /// On the game clock.
    pub(super) now: i64,
    pub content: &'a Content,
}

impl Tx<'_> {
    /// Returns the number of rows changed.
    pub(super) fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.db.prepare_cached(sql)?.execute(params)?)
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }

    pub(super) fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<T> {
        Ok(self.db.prepare_cached(sql)?.query_row(params, read)?)
    }
}
