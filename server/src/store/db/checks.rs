//! How a part of the store describes its tables to the audit.

use rusqlite::types::FromSql;
use rusqlite::{Connection, Result, Row};

/// The rules that some tables must keep.
pub struct AuditChecks {
    /// Queries that each return one message per fault.
    pub invariants: &'static [&'static str],
    pub tables: &'static [TableCheck],
}

/// The columns of a table that the game reads. Format 1 has no checksums, so there only these detect a damaged value.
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
