//! The audit of invoices: each is readable, and has given its credits exactly once or not at all.

use rusqlite::Connection;

use super::table;

/// Queries that each return one message per fault.
pub(in crate::store) const INVARIANTS: &[&str] = &[
    "SELECT format('invoice %d is %s for %d credits, and the ledger gave its account %d', id, state, credits, booked)
     FROM (SELECT id, state, credits, (SELECT ifnull(sum(amount), 0) FROM credit_ledger
                                       WHERE account_id = invoices.account_id AND invoice_id = invoices.id) AS booked
           FROM invoices)
     WHERE booked <> iif(state = 'paid', credits, 0)",
    "SELECT format('account %d has a %s of %d credits that belongs to none of its invoices', account_id, reason, amount)
     FROM credit_ledger WHERE (reason IN ('payment', 'reversal') OR invoice_id NOTNULL)
     AND account_id IS NOT (SELECT account_id FROM invoices WHERE id = invoice_id)",
    "SELECT format('invoice %d is paid, with no payment, review or decision by the owner', id) FROM invoices
     WHERE state = 'paid' AND payment IN ('short', 'refused') AND review ISNULL AND decision IS NOT 'granted'",
];

/// Returns a message for the first invoice that cannot be read.
pub(in crate::store) fn first_unreadable(db: &Connection) -> rusqlite::Result<Option<String>> {
    let mut query = db.prepare("SELECT * FROM invoices")?;
    let error = query.query_map([], table::read)?.find_map(Result::err);
    Ok(error.map(|error| format!("a row of invoices cannot be read: {error}")))
}
