//! The types with which the store and its modes declare the audit's checks for their tables.

use rusqlite::types::FromSql;
use rusqlite::{Connection, Result, Row};

/// The audit's checks for one mode's tables.
pub struct AuditChecks {
    /// Queries that each return one message per fault.
    pub invariants: &'static [&'static str],
    pub tables: &'static [TableCheck],
}

/// A check that the game can read some columns of a table. It detects damaged values in schema format 1, which has no
/// checksums.
pub struct TableCheck {
    table: &'static str,
    /// The SQL condition for the rows that the game may read.
    condition: &'static str,
    columns: &'static [ColumnCheck],
}

pub struct ColumnCheck {
    name: &'static str,
    read: fn(&Row, &str) -> Result<()>,
}

/// Returns a check that a column can be read as a `T`.
pub const fn column<T: FromSql>(name: &'static str) -> ColumnCheck {
    ColumnCheck { name, read: |row, name| row.get::<_, T>(name).map(drop) }
}

impl TableCheck {
    pub const fn new(table: &'static str, columns: &'static [ColumnCheck]) -> Self {
        Self { table, condition: "true", columns }
    }

    /// Limits the check to the rows that meet an SQL condition.
    pub const fn only_where(self, condition: &'static str) -> Self {
        Self { condition, ..self }
    }

    /// Returns a message for the first row that cannot be read.
    pub fn first_fault(&self, db: &Connection) -> Result<Option<String>> {
        let Self { table, condition, columns } = self;
        let names: Vec<&str> = columns.iter().map(|column| column.name).collect();
        let mut query = db.prepare(&format!("SELECT {} FROM {table} WHERE {condition}", names.join(", ")))?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            if let Some(error) = columns.iter().find_map(|column| (column.read)(row, column.name).err()) {
                return Ok(Some(format!("a row of {table} cannot be read: {error}")));
            }
        }
        Ok(None)
    }
}
