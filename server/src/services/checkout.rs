//! The registry of payment providers, and what players are shown of packages and invoices.

use std::collections::BTreeMap;
use std::sync::Arc;

use game::content::{Content, Package};
use protocol::{CharacterId, Checkout, CoinAmount, InvoiceCard, InvoiceState, PackageCard, PaymentRequest, QrCode};
use tokio::sync::Notify;

use crate::os::clock::WallClock;
use crate::store::payments::invoice::{Decision, Invoice, ProviderKind};
use crate::store::payments::{InvoiceRefusal, player};
use crate::store::{StoreError, Tx};

/// The provider that takes a chain's new invoices.
#[derive(Clone)]
pub(crate) struct ChosenProvider {
    pub kind: ProviderKind,
    /// The signal that makes its poller look for invoices that need an address.
    pub wakeup: Arc<Notify>,
}

#[derive(Clone)]
pub(crate) struct ProviderRegistry {
    pub by_chain: Arc<BTreeMap<String, ChosenProvider>>,
    pub seconds_to_pay: i64,
    pub wall_clock: WallClock,
    /// The confirmations that a wallet waits for.
    pub confirmations: u32,
    /// The QR encoder. It is passed in, so that the handheld's binary has none.
    pub encode_qr: fn(&str) -> Option<QrCode>,
}

impl ProviderRegistry {
    /// Opens an invoice, as a store job, and returns its id. The provider's poller then gives it an address.
    pub fn open_invoice(&self, tx: &Tx, me: CharacterId, package: String, chain: String) -> Result<i64, StoreError> {
        let Some(provider) = self.by_chain.get(&chain) else {
            return Err(StoreError::Refused(InvoiceRefusal::NotForSale { package, chain }.into()));
        };
        let (seconds_to_pay, unix_time) = (self.seconds_to_pay, (self.wall_clock)());
        let id = player::open(
            tx,
            me,
            player::Purchase { package, chain, provider: provider.kind, seconds_to_pay, unix_time },
        )?;
        // The poller's own job is queued behind this one, so it will find the invoice.
        provider.wakeup.notify_one();
        Ok(id)
    }

    /// Returns the packages that have a price in a chain with a provider.
    pub fn packages(&self, content: &Content) -> Vec<PackageCard> {
        let card = |package: &Package| {
            let price = |id: &String| {
                let chain = content.chains.find(id)?;
                let amount = chain.format_amount(chain.parse_amount(package.price.get(id)?)?);
                Some(CoinAmount { chain: id.clone(), amount })
            };
            let prices: Vec<_> = self.by_chain.keys().filter_map(price).collect();
            let Package { id, credits, bonus, .. } = package.clone();
            (!prices.is_empty()).then_some(PackageCard { id, credits, bonus, prices })
        };
        content.catalogue.packages.iter().filter_map(card).collect()
    }

    pub fn checkout(&self, tx: &Tx, me: CharacterId) -> Result<Checkout, StoreError> {
        let invoice = player::current(tx, me)?.and_then(|invoice| self.invoice_card(invoice, tx));
        Ok(Checkout { packages: self.packages(tx.content), invoice })
    }

    fn invoice_card(&self, invoice: Invoice, tx: &Tx) -> Option<InvoiceCard> {
        let Invoice { order, state, report, .. } = &invoice;
        let chain = tx.content.chains.find(&order.chain)?;
        let payment = invoice.address.clone().filter(|_| *state == InvoiceState::Pending).and_then(|address| {
            Some(PaymentRequest { code: (self.encode_qr)(&chain.payment_uri(&address, report.due))?, address })
        });
        let amount = chain.format_amount(if payment.is_some() { report.due } else { order.amount });
        Some(InvoiceCard {
            id: order.id,
            state: *state,
            credits: order.credits,
            amount: CoinAmount { chain: chain.id.clone(), amount },
            payment,
            seconds_left: (invoice.expires_at - tx.now).try_into().unwrap_or(0),
            can_cancel: invoice.can_cancel(),
            status: self.status(&invoice),
        })
    }

    fn status(&self, invoice: &Invoice) -> String {
        let has_money = invoice.report.received > 0;
        let text = match invoice.state {
            InvoiceState::Pending if invoice.address.is_none() => "Asking for an address...",
            InvoiceState::Pending if has_money => "A part has arrived. Send the rest.",
            InvoiceState::Pending => "Waiting for your payment.",
            InvoiceState::Processing => {
                let count = invoice.report.confirmations.map(|count| format!(": {count} of {}", self.confirmations));
                return format!("Your payment is being confirmed{}. You can go and play.", count.unwrap_or_default());
            }
            InvoiceState::Paid => "Paid. Thank you for supporting this server!",
            InvoiceState::Expired if has_money => "The payment came late, or only in part. Ask the server's owner.",
            InvoiceState::Expired => "This invoice has closed. Do not pay it.",
            InvoiceState::Invalid if invoice.failure.is_some() => {
                "The server cannot take a payment now. Try again later."
            }
            InvoiceState::Invalid if invoice.decision == Some(Decision::Reversed) => {
                "The server's owner has reversed this payment."
            }
            InvoiceState::Invalid => "The payment was time-locked, or was not valid. Ask the server's owner.",
        };
        text.into()
    }
}
