//! Reads and writes the table `invoices`. Saving an invoice is the only way in which a payment changes credits.

use protocol::{CharacterId, InvoiceState, NoticeKind};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Params, Row, params};

use super::invoice::{Decision, Invoice, Order, Payment, ProviderKind, Report, Review};
use super::refusal::InvoiceRefusal;
use crate::store::accounts::{self, AccountId, notices};
use crate::store::cosmetics::entitlements;
use crate::store::db::columns::{RowExt, StrumNamed, Text};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};

impl StrumNamed for InvoiceState {}
impl StrumNamed for ProviderKind {}
impl StrumNamed for Payment {}
impl StrumNamed for Review {}
impl StrumNamed for Decision {}

/// An amount of a coin, stored as decimal digits.
struct Amount(u128);

impl FromSql for Amount {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(Self).map_err(FromSqlError::other)
    }
}

pub(super) fn read(row: &Row) -> rusqlite::Result<Invoice> {
    let amount = |column| row.get(column).map(|Amount(amount)| amount);
    Ok(Invoice {
        order: Order {
            id: row.get("id")?,
            account: row.get("account_id")?,
            name: row.get("character_name")?,
            package: row.get("package")?,
            credits: row.get("credits")?,
            chain: row.get("chain")?,
            amount: amount("amount")?,
            deadline: row.get("deadline")?,
        },
        expires_at: row.get("expires_at")?,
        provider: row.get_enum("provider")?,
        address: row.get("address")?,
        failure: row.get("failure")?,
        reference: row.get("reference")?,
        state: row.get_enum("state")?,
        report: Report {
            payment: row.get_enum("payment")?,
            received: amount("received")?,
            due: amount("due")?,
            confirmations: row.get("confirmations")?,
        },
        review: row.get::<_, Option<Text<Review>>>("review")?.map(|text| text.0),
        decision: row.get::<_, Option<Text<Decision>>>("decision")?.map(|text| text.0),
        changed_at: row.get("changed_at")?,
    })
}

/// Loads the invoices that an SQL condition selects, as they stand now: one whose time is up has expired.
pub(super) fn select(tx: &Tx, condition: &str, params: impl Params) -> Result<Vec<Invoice>> {
    let mut invoices = tx.rows(&format!("SELECT * FROM invoices WHERE {condition}"), params, read)?;
    for invoice in &mut invoices {
        invoice.expire_if_due(tx.now);
    }
    Ok(invoices)
}

pub(super) fn load(tx: &Tx, id: i64) -> Result<Invoice> {
    select(tx, "id = ?", [id])?.pop().map_or_else(|| refuse(InvoiceRefusal::NoSuchInvoice(id)), Ok)
}

/// Stores an invoice if it has changed, and books or takes back its credits if it has become or ceased to be paid.
/// Returns the characters whose credits have changed.
pub(super) fn save(tx: &Tx, invoice: &Invoice) -> Result<Vec<CharacterId>> {
    let stored = tx.optional_row("SELECT * FROM invoices WHERE id = ?", [invoice.order.id], read)?;
    if stored.as_ref() == Some(invoice) {
        return Ok(Vec::new());
    }
    write(tx, invoice)?;
    let was_paid = stored.is_some_and(|stored| stored.state == InvoiceState::Paid);
    match invoice.order.account {
        Some(account) if was_paid != (invoice.state == InvoiceState::Paid) => book(tx, AccountId(account), invoice),
        _ => Ok(Vec::new()),
    }
}

fn write(tx: &Tx, invoice: &Invoice) -> Result<()> {
    let Invoice { order, report, .. } = invoice;
    let columns = "id, account_id, character_name, package, credits, chain, amount, deadline, expires_at, provider,
                   address, failure, reference, state, payment, received, due, confirmations, review, decision, changed_at";
    let marks = "?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21";
    let sql = format!(
        "INSERT INTO invoices ({columns}) VALUES ({marks}) ON CONFLICT (id) DO UPDATE SET ({columns}) = ({marks})"
    );
    let values = params![
        order.id,
        order.account,
        order.name,
        order.package,
        order.credits,
        order.chain,
        order.amount.to_string(),
        order.deadline,
        invoice.expires_at,
        Text(invoice.provider),
        invoice.address,
        invoice.failure,
        invoice.reference,
        Text(invoice.state),
        Text(report.payment),
        report.received.to_string(),
        report.due.to_string(),
        report.confirmations,
        invoice.review.map(Text),
        invoice.decision.map(Text),
        invoice.changed_at,
    ];
    tx.execute(&sql, values).map(drop)
}

/// Adds a paid invoice's credits to its account, or takes an unpaid one's away, and tells the player.
fn book(tx: &Tx, account: AccountId, Invoice { order, state, .. }: &Invoice) -> Result<Vec<CharacterId>> {
    let (amount, text, kind) = if *state == InvoiceState::Paid {
        (order.credits.into(), format!("Thank you! {} credits have arrived.", order.credits), NoticeKind::Gift)
    } else {
        let text = format!("The server's owner has reversed a payment of {} credits.", order.credits);
        (-i64::from(order.credits), text, NoticeKind::Info)
    };
    let post = |account| entitlements::post_for_invoice(tx, account, amount, order.id);
    let sql = "SELECT id FROM characters WHERE account_id = ? AND deleted_at ISNULL ORDER BY name <> ?, id LIMIT 1";
    match tx.optional_row(sql, params![account.0, order.name], |row| row.get("id").map(CharacterId))? {
        Some(character) => {
            notices::push(tx, character, &text, kind)?;
            entitlements::announcing_unlocks(tx, character, post)?;
        }
        None => post(account)?,
    }
    accounts::characters(tx, account)
}
