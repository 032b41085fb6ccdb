//! The provider for Monero's family: a wallet RPC, which may be view-only. Each invoice gets a subaddress of the first
//! account, whose label holds the order.

use anyhow::{Context, Result};
use protocol::InvoiceState;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::provider::{Provider, validate_address};
use crate::connectors::http::HttpClient;
use crate::store::payments::invoice::{Invoice, Order, Payment, Report};
use crate::store::payments::provider::{Opened, PastAddresses};

/// The most subaddresses that may follow the last one that was paid. The owner's spending wallet looks only 200 past
/// that one, and would miss a payment beyond.
const MAX_UNPAID_RUN: u32 = 150;

pub(crate) struct WalletRpc {
    pub client: HttpClient,
    /// The start of the labels of this world's invoices.
    pub tag: String,
    pub confirmations: u32,
}

#[derive(Deserialize)]
struct Subaddress {
    address: String,
    address_index: u32,
    #[serde(default)]
    label: String,
    /// Whether it has received anything.
    #[serde(default)]
    used: bool,
}

#[derive(Deserialize)]
pub(crate) struct Transfer {
    address: String,
    txid: String,
    amount: u64,
    /// A transfer in the pool has none.
    #[serde(default)]
    confirmations: u32,
    /// The Unix time of its block, or at which it reached the pool.
    timestamp: i64,
    /// Any value but 0 locks the coins, perhaps for ever, though the transfer gathers confirmations as usual.
    unlock_time: u64,
    double_spend_seen: bool,
}

/// The wallet leaves an empty list out.
#[derive(Deserialize)]
pub(crate) struct Transfers {
    #[serde(default, rename = "in")]
    mined: Vec<Transfer>,
    #[serde(default)]
    pool: Vec<Transfer>,
}

impl Provider for WalletRpc {
    fn sync(&self) -> Result<()> {
        self.call::<IgnoredAny>("refresh", json!({})).map(drop)
    }

    fn list(&self) -> Result<Vec<Opened>> {
        self.subaddresses()?.iter().filter_map(|it| Some(opened(self.order_of(it)?, it))).collect()
    }

    fn open(&self, order: Order, past: &PastAddresses) -> Result<Opened> {
        let mut all = self.subaddresses()?;
        let unused = |all: &[Subaddress], addresses: &[String]| {
            addresses.iter().find_map(|address| all.iter().position(|it| it.address == *address && !it.used))
        };
        let labelled = all.iter().position(|it| self.order_of(it).is_some_and(|it| it.is_same(&order)));
        let mut chosen = labelled.or_else(|| unused(&all, &past.own_spare));
        while chosen.is_none() && all.iter().rev().take_while(|it| !it.used).count() <= MAX_UNPAID_RUN as usize {
            let new: Subaddress = self.call("create_address", json!({ "account_index": 0 }))?;
            // A wallet that was rebuilt from its keys gives out earlier invoices' addresses again.
            chosen = (!past.all.contains(&new.address)).then_some(all.len());
            all.push(new);
        }
        let chosen = chosen.or_else(|| unused(&all, &past.spare)).with_context(|| {
            format!("the wallet's last {MAX_UNPAID_RUN} subaddresses are unpaid, and none has been closed for 30 days")
        })?;
        let label = format!("{} {}", self.tag, serde_json::to_string(&order)?);
        let index = json!({ "major": 0, "minor": all[chosen].address_index });
        self.call::<IgnoredAny>("label_address", json!({ "index": index, "label": label }))?;
        // The wallet keeps new subaddresses and labels only in memory until it is told to save.
        self.call::<IgnoredAny>("store", json!({}))?;
        opened(order, &all[chosen])
    }

    fn check(&self, invoice: &Invoice) -> Result<Report> {
        let index: u32 = invoice.reference.as_deref().unwrap_or_default().parse()?;
        let filter = json!({ "in": true, "pool": true, "account_index": 0, "subaddr_indices": [index] });
        Ok(assess(invoice, self.call("get_transfers", filter)?, self.confirmations))
    }
}

impl WalletRpc {
    fn call<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T> {
        self.client.json_rpc("/json_rpc", method, params)
    }

    /// Lists the first account's subaddresses, in order of index.
    fn subaddresses(&self) -> Result<Vec<Subaddress>> {
        #[derive(Deserialize)]
        struct Account {
            addresses: Vec<Subaddress>,
        }
        Ok(self.call::<Account>("get_address", json!({ "account_index": 0 }))?.addresses)
    }

    fn order_of(&self, subaddress: &Subaddress) -> Option<Order> {
        serde_json::from_str(subaddress.label.strip_prefix(&self.tag)?).ok()
    }
}

fn opened(order: Order, subaddress: &Subaddress) -> Result<Opened> {
    let (address, reference) = (validate_address(&subaddress.address)?, subaddress.address_index.to_string());
    Ok(Opened { due: order.amount, order, address, reference })
}

/// Sums up an invoice's transfers. `needed` is the number of confirmations that settles it.
pub(crate) fn assess(invoice: &Invoice, transfers: Transfers, needed: u32) -> Report {
    let Transfers { mut mined, mut pool } = transfers;
    // A transfer that has just been mined can be in both lists.
    pool.retain(|waiting| mined.iter().all(|it| it.txid != waiting.txid));
    mined.append(&mut pool);
    mined.retain(|it| Some(&it.address) == invoice.address.as_ref());
    let (valid, refused): (Vec<_>, Vec<_>) =
        mined.into_iter().partition(|it| it.unlock_time == 0 && !it.double_spend_seen);
    let sum = |counts: &dyn Fn(&Transfer) -> bool| -> u128 {
        valid.iter().filter(|it| counts(it)).map(|it| u128::from(it.amount)).sum()
    };
    let (price, received) = (invoice.order.amount, sum(&|_| true));
    let is_covered_at = |depth: &u32| sum(&|it| it.confirmations >= *depth) >= price;
    let confirmations = valid.iter().map(|it| it.confirmations.min(needed)).filter(is_covered_at).max();
    // A payment that was seen in time stays in time, though its block may come after the deadline.
    let is_in_time = invoice.state.is_open()
        || invoice.state == InvoiceState::Paid
        || sum(&|it| it.timestamp <= invoice.order.deadline) >= price;
    let payment = match confirmations {
        None if refused.is_empty() => Payment::Short,
        None => Payment::Refused,
        Some(_) if !is_in_time => Payment::Late,
        Some(count) if count < needed => Payment::Confirming,
        Some(_) => Payment::Settled,
    };
    Report { payment, received, due: price.saturating_sub(received), confirmations }
}
