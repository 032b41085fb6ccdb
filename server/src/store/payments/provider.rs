//! The jobs of a payment provider's poller: finding its work, and storing what the provider has answered.

use std::collections::BTreeSet;

use protocol::{CharacterId, InvoiceState};
use rusqlite::params;

use super::invoice::{Invoice, Order, Payment, ProviderKind, Report};
use super::player::MAX_UNPAID_INVOICES;
use super::table;
use crate::store::db::columns::{Text, scalar};
use crate::store::db::tx::Tx;
use crate::store::error::Result;

/// How long after its last change a closed invoice is still checked, for a late payment or a reorganisation. Only then
/// can its address be given to another account.
const WATCH_SECS: i64 = 30 * 24 * 60 * 60;

/// An invoice as its provider has opened it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opened {
    pub order: Order,
    pub address: String,
    pub reference: String,
    pub due: u128,
}

/// The addresses of a provider's earlier invoices, for a provider that may have to use one again.
#[derive(Debug, Default)]
pub struct PastAddresses {
    pub all: BTreeSet<String>,
    /// The account's own expired and unpaid addresses, oldest first. It is empty until the account has had its share
    /// of new ones.
    pub own_spare: Vec<String>,
    /// Every account's unpaid addresses that expired long ago, oldest first.
    pub spare: Vec<String>,
}

/// Returns the invoices that wait for an address, or that the provider must be asked about, in order of id.
pub fn active(tx: &Tx, provider: ProviderKind, chain: &str) -> Result<Vec<Invoice>> {
    let condition = "provider = ? AND chain = ? AND (reference NOTNULL OR address ISNULL AND state = 'pending')
                     AND (state IN ('pending', 'processing') OR changed_at > ?) ORDER BY id";
    let mut invoices = table::select(tx, condition, params![Text(provider), chain, tx.now - WATCH_SECS])?;
    invoices.retain(|invoice| invoice.reference.is_some() || invoice.state.is_open());
    Ok(invoices)
}

pub fn past_addresses(tx: &Tx, provider: ProviderKind, order: &Order) -> Result<PastAddresses> {
    let sql = "SELECT address FROM invoices WHERE provider = ? AND chain = ? AND address NOTNULL";
    let all = tx.rows(sql, params![Text(provider), order.chain], scalar)?.into_iter().collect();
    let condition = "provider = ? AND chain = ? AND reference NOTNULL AND payment = ? AND received = '0'
                     AND state <> 'paid' ORDER BY expires_at";
    let unpaid = table::select(tx, condition, params![Text(provider), order.chain, Text(Payment::Short)])?;
    let own: Vec<_> = unpaid.iter().filter(|it| it.order.account == order.account).collect();
    let expired_by = |time: i64| move |it: &Invoice| it.address.clone().filter(|_| it.expires_at <= time);
    let own_spare = if own.len() < MAX_UNPAID_INVOICES {
        Vec::new()
    } else {
        own.into_iter().filter_map(expired_by(tx.now)).collect()
    };
    let spare = unpaid.iter().filter_map(expired_by(tx.now - WATCH_SECS)).collect();
    Ok(PastAddresses { all, own_spare, spare })
}

/// Gives an invoice its address, unless it has one. An invoice that is not in the database, because a restore has lost
/// it, is added.
pub fn attach(tx: &Tx, provider: ProviderKind, opened: Opened, unix_time: i64) -> Result<()> {
    let Opened { mut order, address, reference, due } = opened;
    // If the whole data folder has gone back in time, another order may have taken the id.
    let is_same = |stored: &Invoice| stored.provider == provider && stored.order.is_same(&order);
    let invoice = match table::select(tx, "id = ?", [order.id])?.pop() {
        Some(stored) if stored.address.is_some() || stored.decision.is_some() => {
            if !is_same(&stored) {
                tracing::warn!("the database lacks the invoice at {address}, and cannot add it: {order:?}");
            }
            return Ok(());
        }
        Some(stored) if is_same(&stored) => stored,
        _ => {
            tracing::info!("invoice {}, which the database lacked, has been found at its provider", order.id);
            order.account = tx.optional_row("SELECT id FROM accounts WHERE id = ?", [order.account], scalar)?;
            Invoice::new(order, provider, tx.now, unix_time)
        }
    };
    let sql = "UPDATE invoices SET reference = NULL WHERE provider = ? AND chain = ? AND reference = ?";
    tx.execute(sql, params![Text(provider), invoice.order.chain, reference])?;
    let (address, reference) = (Some(address), Some(reference));
    table::save(tx, &Invoice { address, reference, report: Report::unpaid(due), ..invoice }).map(drop)
}

/// Closes an invoice that the provider could not give an address.
pub fn fail(tx: &Tx, id: i64, cause: String) -> Result<()> {
    let mut invoice = table::load(tx, id)?;
    if invoice.address.is_none() && invoice.state.is_open() {
        invoice.state = InvoiceState::Invalid;
        invoice.failure = Some(cause);
        invoice.changed_at = tx.now;
    }
    table::save(tx, &invoice).map(drop)
}

/// Applies a provider's report, which may grant the credits. Returns the invoice, and the characters whose credits
/// have changed.
pub fn record(tx: &Tx, id: i64, report: Report) -> Result<(Invoice, Vec<CharacterId>)> {
    let mut invoice = table::load(tx, id)?;
    invoice.record(report, tx.now);
    table::save(tx, &invoice).map(|characters| (invoice, characters))
}
