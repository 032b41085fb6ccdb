//! `Provider`: a service that gives invoices their addresses in one chain, and reports on their payments.

use anyhow::{Result, ensure};

use crate::store::payments::invoice::{Invoice, Order, Report};
use crate::store::payments::provider::{Opened, PastAddresses};

/// The longest address that fits on the invoice's screen.
const MAX_ADDRESS_CHARS: usize = 128;

/// Every method blocks.
pub(crate) trait Provider: Send + Sync {
    /// Checks that the provider works, and brings it up to date.
    fn sync(&self) -> Result<()>;

    /// Lists this world's invoices as the provider holds them, so that those that a restore has lost can be added.
    fn list(&self) -> Result<Vec<Opened>>;

    /// Opens an invoice. If a crash has left one for this order at the provider, that one is returned.
    fn open(&self, order: Order, past: &PastAddresses) -> Result<Opened>;

    fn check(&self, invoice: &Invoice) -> Result<Report>;
}

/// Checks an address before it is put in a URI, where other characters could change the amount or the payee.
pub(crate) fn validate_address(address: &str) -> Result<String> {
    let is_valid =
        (1..=MAX_ADDRESS_CHARS).contains(&address.len()) && address.bytes().all(|it| it.is_ascii_alphanumeric());
    ensure!(is_valid, "it gave {address:?} as an address");
    Ok(address.into())
}
