//! Carries the owner's decisions about outside services from a replaced database into the backup that replaces it.

use rusqlite::types::Value;
use rusqlite::{Connection, Params, Result, Row, params_from_iter};

use crate::store::db::columns::scalar;

pub(super) fn copy_nostr_sanctions(db: &Connection, old: &Connection) -> Result<()> {
    copy_rows(db, old, "nostr_sanctions", "key, banned_for, muted_until", "true", [])
}

/// Copies each invoice that the owner has granted or reversed, with its credits. The provider knows nothing of that,
/// and its report would undo the decision.
pub(super) fn copy_decided_invoices(db: &Connection, old: &Connection) -> Result<()> {
    let sql = "SELECT id, account_id, changed_at, provider, chain, reference FROM invoices WHERE decision NOTNULL";
    for invoice in old.prepare(sql)?.query_map([], values)? {
        let invoice = invoice?;
        let sql = "SELECT EXISTS (SELECT 1 FROM accounts WHERE id = ?2)
                   AND NOT EXISTS (SELECT 1 FROM invoices WHERE id = ?1 AND changed_at > ?3)";
        if !db.query_row(sql, params_from_iter(&invoice[..3]), scalar::<bool>)? {
            continue;
        }
        let id = [&invoice[0]];
        let sql = "UPDATE invoices SET reference = NULL WHERE provider = ? AND chain = ? AND reference = ?";
        db.execute(sql, params_from_iter(&invoice[3..]))?;
        db.execute("DELETE FROM credit_ledger WHERE invoice_id = ?", id)?;
        let columns = old.prepare("SELECT * FROM invoices")?.column_names().collect::<Vec<_>>().join(", ");
        copy_rows(db, old, "invoices", &columns, "id = ?", id)?;
        copy_rows(db, old, "credit_ledger", "account_id, amount, reason, at, invoice_id", "invoice_id = ?", id)?;
    }
    Ok(())
}

fn copy_rows(
    db: &Connection,
    old: &Connection,
    table: &str,
    columns: &str,
    condition: &str,
    params: impl Params,
) -> Result<()> {
    for row in old.prepare(&format!("SELECT {columns} FROM {table} WHERE {condition}"))?.query_map(params, values)? {
        let row = row?;
        let marks = vec!["?"; row.len()].join(", ");
        db.execute(&format!("INSERT OR REPLACE INTO {table} ({columns}) VALUES ({marks})"), params_from_iter(row))?;
    }
    Ok(())
}

fn values(row: &Row) -> Result<Vec<Value>> {
    (0..row.as_ref().column_count()).map(|column| row.get(column)).collect()
}
