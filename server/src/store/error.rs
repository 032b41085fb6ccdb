//! `StoreError`: why a job failed, and how SQLite's errors are classified.

use rusqlite::ErrorCode;

use super::refusal::StoreRefusal;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// The game's rules reject the request. Its text is shown to the player.
    #[error("{0}")]
    Refused(StoreRefusal),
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
pub(super) fn describe_error(error: &rusqlite::Error) -> String {
    match StoreError::from(error) {
        StoreError::Damaged(_) => "the database is damaged".into(),
        StoreError::Refused(refusal) => refusal.to_string(),
        StoreError::Unavailable(cause) | StoreError::Failed(cause) => cause,
    }
}

pub(super) type Result<T> = std::result::Result<T, StoreError>;

/// Fails a job with `StoreError::Refused`, which rolls it back and gives the player `reason`.
pub(super) fn refuse<T>(reason: impl Into<StoreRefusal>) -> Result<T> {
    Err(StoreError::Refused(reason.into()))
}
