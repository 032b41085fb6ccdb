//! Buying credits: the packages that a server sells, and the invoice for one.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

/// What a server sells, and the account's newest invoice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkout {
    /// The packages that can be paid for, in the catalogue's order.
    pub packages: Vec<PackageCard>,
    /// The account's open invoice or, if none is open, the one that changed last.
    pub invoice: Option<InvoiceCard>,
}

/// A number of credits for sale.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackageCard {
    /// The id for [`crate::Request::OpenInvoice`].
    pub id: String,
    /// The credits, without the bonus.
    pub credits: u32,
    /// The credits that are added for free.
    pub bonus: u32,
    /// The price in each chain that the server accepts. There is at least one.
    pub prices: Vec<CoinAmount>,
}

/// An amount of a chain's coin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CoinAmount {
    /// The chain's id, such as `XMR`.
    pub chain: String,
    /// The amount in whole coins, as a decimal number.
    pub amount: String,
}

/// The state of an invoice. Its name in lower case is used in the database and by `admin invoices`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum InvoiceState {
    /// The full amount has not been seen yet.
    Pending,
    /// The full amount has been seen, and is being confirmed.
    Processing,
    /// The credits have been granted.
    Paid,
    /// The full amount did not come in time, or the player cancelled the invoice.
    Expired,
    /// The invoice could not be opened, or its payment was refused or reversed.
    Invalid,
}

impl InvoiceState {
    /// Returns whether the invoice still waits for a payment or for its confirmation.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Processing)
    }
}

/// An invoice, ready to display.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InvoiceCard {
    /// The number by which the server's owner can find it.
    pub id: i64,
    /// How far its payment has come.
    pub state: InvoiceState,
    /// The credits that it buys, with the bonus.
    pub credits: u32,
    /// What is still to pay while there is a `payment`, and otherwise the price.
    pub amount: CoinAmount,
    /// Where to pay. It is `None` until the server has an address, and once nothing more should be sent.
    pub payment: Option<PaymentRequest>,
    /// The seconds until a pending invoice expires, from when this card was sent. It is 0 once that time has passed.
    pub seconds_left: u32,
    /// Whether [`crate::Request::CancelInvoice`] would be granted.
    pub can_cancel: bool,
    /// The state in words.
    pub status: String,
}

/// Where to send a payment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PaymentRequest {
    /// The address.
    pub address: String,
    /// The payment URI, which holds the address and the amount.
    pub code: QrCode,
}

/// The modules (squares) of a QR code, without its quiet zone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QrCode {
    size: u8,
    /// One bit for each module, by rows, from the lowest bit of each byte. A set bit is dark.
    bits: Vec<u8>,
}

impl QrCode {
    /// Builds a code of `size` by `size` modules, by calling `is_dark` with each column and row.
    pub fn from_fn(size: u8, is_dark: impl Fn(u8, u8) -> bool) -> Self {
        let mut bits = vec![0; usize::from(size).pow(2).div_ceil(8)];
        for (index, (x, y)) in (0..size).flat_map(|y| (0..size).map(move |x| (x, y))).enumerate() {
            bits[index / 8] |= u8::from(is_dark(x, y)) << (index % 8);
        }
        Self { size, bits }
    }

    /// Returns the number of modules along each side.
    pub fn size(&self) -> u8 {
        self.size
    }

    /// Returns whether the module in this column and row is dark. One outside the code is light.
    pub fn is_dark(&self, x: u8, y: u8) -> bool {
        let index = usize::from(y) * usize::from(self.size) + usize::from(x);
        x.max(y) < self.size && self.bits.get(index / 8).is_some_and(|byte| byte >> (index % 8) & 1 == 1)
    }
}
