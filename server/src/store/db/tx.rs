//! The transaction handle that a job receives, and the store's error type.

use std::cell::RefCell;
use std::path::Path;

use game::content::Content;
use rusqlite::{Connection, ErrorCode, Params, Row, Statement};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// The game's rules reject the request. The text is shown to the player.
    #[error("{0}")]
    Refused(String),
    /// A possibly temporary failure outside the database, such as a full disk or a lock.
    #[error("the world could not be saved: {0}")]
    Unavailable(String),
    /// Stored data could not be read.
    #[error("the world is damaged: {0}")]
    Damaged(String),
    /// The job itself is at fault, so a retry would fail too.
    #[error("the world could not be saved: {0}")]
    Failed(String),
}

const DISK_FULL: &str = "the disk is full";

impl From<&rusqlite::Error> for StoreError {
    fn from(error: &rusqlite::Error) -> Self {
        use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType, Utf8Error};
        // A short read means that the file is truncated, not that the disk is failing.
        let is_truncated =
            error.sqlite_error().is_some_and(|it| it.extended_code == rusqlite::ffi::SQLITE_IOERR_SHORT_READ);
        let is_unreadable = matches!(
            error,
            FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..) | Utf8Error(..)
        );
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error.to_string()),
            _ if is_truncated || is_unreadable => Self::Damaged(error.to_string()),
            Some(ErrorCode::DiskFull) => Self::Unavailable(DISK_FULL.into()),
            Some(ErrorCode::DatabaseBusy) => Self::Unavailable("another program has locked the database".into()),
            Some(ErrorCode::SystemIoFailure) => Self::Unavailable("the disk is full or failing".into()),
            Some(
                ErrorCode::CannotOpen | ErrorCode::PermissionDenied | ErrorCode::ReadOnly | ErrorCode::OutOfMemory,
            ) => Self::Unavailable(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::from(&error)
    }
}

impl From<std::io::Error> for StoreError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::StorageFull => Self::Unavailable(DISK_FULL.into()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

/// Describes an SQLite error in words that tell the server's owner what to fix.
pub(crate) fn describe_error(error: &rusqlite::Error) -> String {
    match StoreError::from(error) {
        StoreError::Damaged(_) => "the database is damaged".into(),
        StoreError::Refused(cause) | StoreError::Unavailable(cause) | StoreError::Failed(cause) => cause,
    }
}

pub(crate) type Result<T> = std::result::Result<T, StoreError>;

/// Returns `StoreError::Refused`, with a reason for the player.
pub(crate) fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(StoreError::Refused(reason.into()))
}

/// A job's handle to the transaction. All of the job's database writes are committed together, or not at all.
pub(crate) struct Tx<'a> {
    pub(crate) db: &'a Connection,
    pub(crate) folder: &'a Path,
    /// The current time on the game clock, in seconds.
    pub(crate) now: i64,
    pub content: &'a Content,
    /// The error that every write returns while the store is read-only.
    pub(crate) write_error: Option<&'a StoreError>,
    /// The log of write statements, with their values expanded, for the mirror to replay. `None` without a mirror.
    pub(crate) statements: Option<&'a RefCell<Vec<String>>>,
}

impl Tx<'_> {
    /// Executes a statement, and returns the number of rows changed.
    pub(crate) fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.with_statement(sql, |statement| statement.execute(params))
    }

    pub(crate) fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.with_statement(sql, |statement| statement.query_map(params, read)?.collect())
    }

    pub(crate) fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.with_statement(sql, |statement| statement.query_row(params, read))
    }

    /// Returns the id for a new row of a table whose rows are never deleted. It is above any id that a restore undid.
    pub(crate) fn next_id(&self, table: &str) -> Result<i64> {
        let sql = format!("SELECT max(id_floor, (SELECT ifnull(max(id), 0) + 1 FROM {table})) FROM world");
        self.row(&sql, [], |row| row.get(0))
    }

    fn with_statement<T>(&self, sql: &str, execute: impl FnOnce(&mut Statement) -> rusqlite::Result<T>) -> Result<T> {
        let mut statement = self.db.prepare_cached(sql)?;
        let writes = !statement.readonly();
        if let Some(error) = self.write_error.filter(|_| writes) {
            return Err(error.clone());
        }
        let value = execute(&mut statement)?;
        if let Some(statements) = self.statements.filter(|_| writes) {
            statements.borrow_mut().extend(statement.expanded_sql());
        }
        Ok(value)
    }
}
