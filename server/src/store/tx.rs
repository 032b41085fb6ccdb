//! What a job is given inside a transaction, and how it can fail.

use std::cell::RefCell;
use std::path::Path;

use game::content::Content;
use rusqlite::{Connection, ErrorCode, Params, Row, Statement};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// The rules say no. The text is for the player.
    #[error("{0}")]
    Refused(String),
    /// The cause lies outside the database and may pass, such as a full disk or a lock.
    #[error("the world could not be saved: {0}")]
    Unavailable(String),
    /// Stored data could not be read.
    #[error("the world is damaged: {0}")]
    Damaged(String),
    /// The job itself is at fault, and would fail again.
    #[error("the world could not be saved: {0}")]
    Failed(String),
}

const DISK_FULL: &str = "the disk is full";

impl From<&rusqlite::Error> for StoreError {
    fn from(error: &rusqlite::Error) -> Self {
        use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType, Utf8Error};
        // A read past the end of a file that has been cut short is the file's fault, and not the disk's.
        let is_cut_short =
            error.sqlite_error().is_some_and(|it| it.extended_code == rusqlite::ffi::SQLITE_IOERR_SHORT_READ);
        let is_unreadable = matches!(
            error,
            FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..) | Utf8Error(..)
        );
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error.to_string()),
            _ if is_cut_short || is_unreadable => Self::Damaged(error.to_string()),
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

/// In words that tell an owner what to mend.
pub(super) fn explain(error: &rusqlite::Error) -> String {
    match StoreError::from(error) {
        StoreError::Damaged(_) => "the database is damaged".into(),
        StoreError::Refused(cause) | StoreError::Unavailable(cause) | StoreError::Failed(cause) => cause,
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
    /// Why jobs may only read, if that is so.
    pub(super) write_error: Option<&'a StoreError>,
    /// Each statement that has written, with its values, if the world has a mirror to repeat them in.
    pub(super) statements: Option<&'a RefCell<Vec<String>>>,
}

impl Tx<'_> {
    /// Returns the number of rows changed.
    pub(super) fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.with_statement(sql, |statement| statement.execute(params))
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.with_statement(sql, |statement| statement.query_map(params, read)?.collect())
    }

    pub(super) fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.with_statement(sql, |statement| statement.query_row(params, read))
    }

    /// The id for a new row of a table whose rows are never deleted. It is above any that a restore has undone.
    pub(super) fn next_id(&self, table: &str) -> Result<i64> {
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
