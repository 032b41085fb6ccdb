//! `InvoiceRefusal`: each reason that a request about an invoice is rejected.

use crate::store::refusal::StoreRefusal;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvoiceRefusal {
    // Players.
    #[error("This server does not sell the package {package:?} for {chain}.")]
    NotForSale { package: String, chain: String },
    #[error("You have another invoice open.")]
    AnotherIsOpen,
    #[error("You have opened too many invoices. Try again in {minutes} min.")]
    TooMany { minutes: u64 },
    #[error("You have no invoice that can be cancelled.")]
    NothingToCancel,

    // Admin commands.
    #[error("there is no invoice {0}")]
    NoSuchInvoice(i64),
    #[error("the credits of invoice {0} have been granted already")]
    AlreadyGranted(i64),
    #[error("invoice {0} is not paid, so it has no credits to reverse")]
    NotPaid(i64),
    #[error("invoice {0} is not listed for review")]
    NotInReview(i64),
    #[error("a restore has lost the account of invoice {0}; name a character with --to")]
    NoAccount(i64),
    #[error("invoice {0} has its account, so it takes no --to")]
    HasAccount(i64),
}

impl From<InvoiceRefusal> for StoreRefusal {
    fn from(refusal: InvoiceRefusal) -> Self {
        Self::other(refusal)
    }
}
