//! The owner's review of invoices: listing them, and settling those that the rules leave open.

use protocol::{CharacterId, InvoiceState};

use super::invoice::{Decision, Invoice};
use super::refusal::InvoiceRefusal;
use super::table;
use crate::store::accounts::moderation;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};

pub enum Settlement {
    /// Grants the credits. `to` names a character, for an invoice whose account a restore has lost.
    Grant { to: Option<String> },
    /// Takes a paid invoice's credits back.
    Reverse,
    /// Closes the review, and leaves the credits as they are.
    Dismiss,
}

pub fn list(tx: &Tx) -> Result<Vec<Invoice>> {
    table::select(tx, "true ORDER BY id", [])
}

pub fn find(tx: &Tx, id: i64) -> Result<Invoice> {
    table::load(tx, id)
}

pub fn review_count(tx: &Tx) -> Result<u32> {
    let invoices = table::select(tx, "review NOTNULL OR state = 'pending'", [])?;
    Ok(invoices.iter().filter(|invoice| invoice.review.is_some()).count() as u32)
}

/// Settles an invoice. Returns it, and the characters whose credits have changed.
pub fn settle(tx: &Tx, id: i64, settlement: Settlement) -> Result<(Invoice, Vec<CharacterId>)> {
    let mut invoice = table::load(tx, id)?;
    let is_paid = invoice.state == InvoiceState::Paid;
    match settlement {
        Settlement::Grant { .. } if is_paid => return refuse(InvoiceRefusal::AlreadyGranted(id)),
        Settlement::Grant { to } => {
            invoice.order.account = match (invoice.order.account, to) {
                (None, None) => return refuse(InvoiceRefusal::NoAccount(id)),
                (Some(_), Some(_)) => return refuse(InvoiceRefusal::HasAccount(id)),
                (None, Some(name)) => Some(moderation::find_target(tx, &name)?.1.0),
                (account, None) => account,
            };
            invoice.state = InvoiceState::Paid;
            invoice.decision = Some(Decision::Granted);
        }
        Settlement::Reverse if !is_paid => return refuse(InvoiceRefusal::NotPaid(id)),
        Settlement::Reverse => {
            invoice.state = InvoiceState::Invalid;
            invoice.decision = Some(Decision::Reversed);
        }
        Settlement::Dismiss if invoice.review.is_none() => return refuse(InvoiceRefusal::NotInReview(id)),
        Settlement::Dismiss if is_paid => invoice.decision = Some(Decision::Granted),
        Settlement::Dismiss => {}
    }
    invoice.review = None;
    invoice.changed_at = tx.now;
    table::save(tx, &invoice).map(|characters| (invoice, characters))
}
