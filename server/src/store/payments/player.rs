//! What a player can do with invoices: open one, look at it, and cancel it.

use protocol::{CharacterId, InvoiceState};

use super::invoice::{Invoice, Order, ProviderKind};
use super::refusal::InvoiceRefusal;
use super::table;
use crate::store::accounts;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};

/// The most unpaid invoices that an account can open before the first of them reaches its expiry time. Each takes an
/// address, of which a wallet has a limited run.
pub(super) const MAX_UNPAID_INVOICES: usize = 5;
/// How long an invoice that got no address counts towards its account's limit.
const FAILURE_WAIT_SECS: i64 = 60;
/// How long after its expiry time an invoice that is still being confirmed keeps its account from opening another.
const MAX_CONFIRMING_SECS: i64 = 24 * 60 * 60;

/// What a player has chosen to buy, and how the server takes the payment.
pub struct Purchase {
    pub package: String,
    pub chain: String,
    pub provider: ProviderKind,
    pub seconds_to_pay: i64,
    pub unix_time: i64,
}

/// Returns the account's open invoice or, if it has none, the one that changed last.
pub fn current(tx: &Tx, me: CharacterId) -> Result<Option<Invoice>> {
    Ok(of_account(tx, me)?.into_iter().max_by_key(|it| (is_open(it, tx), it.changed_at, it.order.id)))
}

/// Opens an invoice, to which the provider's poller then gives an address, and returns its id. If the account has that
/// same invoice open, or has cancelled it and it still has time, that one is returned instead.
pub fn open(tx: &Tx, me: CharacterId, purchase: Purchase) -> Result<i64> {
    let Purchase { package, chain, provider, seconds_to_pay, unix_time } = purchase;
    let for_sale = tx.content.catalogue.packages.iter().find(|it| it.id == package).and_then(|it| {
        Some((it.credits + it.bonus, tx.content.chains.find(&chain)?.parse_amount(it.price.get(&chain)?)?))
    });
    let Some((credits, amount)) = for_sale else { return refuse(InvoiceRefusal::NotForSale { package, chain }) };
    let is_same = |it: &Invoice| it.order.package == package && it.order.chain == chain;

    let mut invoices = of_account(tx, me)?;
    if let Some(open) = invoices.iter().find(|it| is_open(it, tx)) {
        return if is_same(open) { Ok(open.order.id) } else { refuse(InvoiceRefusal::AnotherIsOpen) };
    }
    let counts_until =
        |it: &Invoice| if it.failure.is_some() { it.changed_at + FAILURE_WAIT_SECS } else { it.expires_at };
    invoices.retain(|it| it.state != InvoiceState::Paid && tx.now < counts_until(it));
    let can_resume = |it: &&Invoice| {
        let has_time = it.expires_at - tx.now > seconds_to_pay / 2;
        is_same(it)
            && it.state == InvoiceState::Expired
            && it.reference.is_some()
            && it.report.received == 0
            && has_time
    };
    if let Some(cancelled) = invoices.iter().find(can_resume) {
        table::save(tx, &Invoice { state: InvoiceState::Pending, changed_at: tx.now, ..cancelled.clone() })?;
        return Ok(cancelled.order.id);
    }
    if invoices.len() >= MAX_UNPAID_INVOICES {
        let seconds = invoices.iter().map(|it| counts_until(it).abs_diff(tx.now)).min().unwrap_or(0);
        return refuse(InvoiceRefusal::TooMany { minutes: seconds.div_ceil(60) });
    }
    let id = tx.next_id("invoices")?;
    let account = Some(accounts::of_character(tx, me)?.0);
    let name = tx.value("SELECT ifnull(former_name, name) FROM characters WHERE id = ?", [me.0])?;
    let order = Order { id, account, name, package, credits, chain, amount, deadline: unix_time + seconds_to_pay };
    table::save(tx, &Invoice::new(order, provider, tx.now, unix_time))?;
    Ok(id)
}

/// Closes the account's open invoice. A payment that is sent before its expiry time still counts.
pub fn cancel(tx: &Tx, me: CharacterId) -> Result<()> {
    let Some(invoice) = current(tx, me)?.filter(Invoice::can_cancel) else {
        return refuse(InvoiceRefusal::NothingToCancel);
    };
    table::save(tx, &Invoice { state: InvoiceState::Expired, changed_at: tx.now, ..invoice }).map(drop)
}

fn of_account(tx: &Tx, me: CharacterId) -> Result<Vec<Invoice>> {
    table::select(tx, "account_id = ? ORDER BY changed_at DESC LIMIT 50", [accounts::of_character(tx, me)?.0])
}

fn is_open(invoice: &Invoice, tx: &Tx) -> bool {
    invoice.state.is_open() && tx.now < invoice.expires_at + MAX_CONFIRMING_SECS
}
