//! The transaction handle that a job receives.

use std::cell::RefCell;
use std::path::Path;

use game::content::Content;
use rusqlite::types::FromSql;
use rusqlite::{Connection, Params, Row, Statement};

use super::columns::scalar;
use crate::store::error::{Result, StoreError};

/// A job's handle to the transaction. All of the job's database writes are committed together, or not at all.
pub(crate) struct Tx<'a> {
    pub(crate) db: &'a Connection,
    pub(crate) folder: &'a Path,
    /// The time on the `GameClock`, in seconds. It never goes backwards, even if the system date does.
    pub(crate) now: i64,
    pub content: &'a Content,
    /// The error that every write returns while the store is read-only.
    pub(crate) write_error: Option<&'a StoreError>,
    /// The log of write statements, as SQL with their parameters filled in, for an SD card's mirror backup to replay.
    /// `None` without a mirror.
    pub(crate) statement_log: Option<&'a RefCell<Vec<String>>>,
}

impl Tx<'_> {
    /// Executes a statement, and returns the number of rows changed.
    pub(crate) fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.with_statement(sql, |statement| statement.execute(params))
    }

    /// Reads every row of a query.
    pub(crate) fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.with_statement(sql, |statement| statement.query_map(params, read)?.collect())
    }

    /// Reads the row of a query that has exactly one.
    pub(crate) fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.with_statement(sql, |statement| statement.query_row(params, read))
    }

    /// Reads the row of a query that has at most one.
    pub(crate) fn optional_row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.rows(sql, params, read)?.pop())
    }

    /// Reads the value of a query that has one row and one column.
    pub(crate) fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        self.row(sql, params, scalar)
    }

    /// Returns the id for a new row of a table whose rows are never deleted. It is at least `id_floor`, which a restore
    /// raises so that the ids allocated after its backup are not reused.
    pub(crate) fn next_id(&self, table: &str) -> Result<i64> {
        let sql = format!("SELECT max(id_floor, (SELECT ifnull(max(id), 0) + 1 FROM {table})) FROM world");
        self.value(&sql, [])
    }

    fn with_statement<T>(&self, sql: &str, execute: impl FnOnce(&mut Statement) -> rusqlite::Result<T>) -> Result<T> {
        let mut statement = self.db.prepare_cached(sql)?;
        let writes = !statement.readonly();
        if let Some(error) = self.write_error.filter(|_| writes) {
            return Err(error.clone());
        }
        let value = execute(&mut statement)?;
        if let Some(statements) = self.statement_log.filter(|_| writes) {
            statements.borrow_mut().extend(statement.expanded_sql());
        }
        Ok(value)
    }
}
