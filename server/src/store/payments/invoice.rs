//! An invoice, and the rules by which a provider's reports and the clock change its state.

use protocol::InvoiceState;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ProviderKind {
    Btcpay,
    Wallet,
}

/// What an invoice offers, and to whom. The provider keeps a copy, from which an invoice that a restore has lost is
/// rebuilt, so later releases must read these fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    pub id: i64,
    /// `None` if a restore has lost the account.
    pub account: Option<i64>,
    /// The name of the character who opened the invoice.
    pub name: String,
    pub package: String,
    /// The credits, with the bonus.
    pub credits: u32,
    pub chain: String,
    /// The price in the chain's smallest unit.
    pub amount: u128,
    /// The Unix time by which the payment must have been sent. With `id`, it tells this order from any other.
    pub deadline: i64,
}

impl Order {
    /// Returns whether two copies are of one order. Their accounts may differ after a restore.
    pub fn is_same(&self, other: &Self) -> bool {
        (self.id, self.deadline, &self.chain) == (other.id, other.deadline, &other.chain)
    }
}

/// What a provider has seen of an invoice's payment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Payment {
    /// Nothing has arrived, or only a part.
    Short,
    /// The full amount has arrived in time, and is not final yet.
    Confirming,
    /// The full amount has arrived in time, and is final.
    Settled,
    /// The full amount has arrived, but not in time.
    Late,
    /// The amount is short because a payment does not count: it is time-locked, spent twice, or ruled invalid.
    Refused,
}

impl Payment {
    fn is_in_full(self) -> bool {
        matches!(self, Self::Confirming | Self::Settled | Self::Late)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Report {
    pub payment: Payment,
    /// The sum of the payments that count, confirmed or not.
    pub received: u128,
    /// What is still to pay. A gateway may add a fee to it.
    pub due: u128,
    /// The confirmations of the newest payment that is needed, if the provider tells.
    pub confirmations: Option<u32>,
}

impl Report {
    pub fn unpaid(due: u128) -> Self {
        Self { payment: Payment::Short, received: 0, due, confirmations: None }
    }
}

/// Why an invoice is listed for the owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Review {
    Late,
    Partial,
    Refused,
    /// The credits have been granted once, and the price has been paid twice or more.
    Overpaid,
    /// The credits have been granted, and the payment has since gone from the chain.
    Undone,
    /// The payment has settled, but a restore has lost the account.
    Unclaimed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Decision {
    Granted,
    Reversed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invoice {
    pub order: Order,
    /// The order's deadline on the `GameClock`, which a wrong date cannot move.
    pub expires_at: i64,
    pub provider: ProviderKind,
    pub address: Option<String>,
    /// Why the provider gave no address.
    pub failure: Option<String>,
    /// The provider's own id for the invoice. Without one, the provider is not asked about it.
    pub reference: Option<String>,
    /// The account has the credits exactly while this is `Paid`.
    pub state: InvoiceState,
    pub report: Report,
    pub review: Option<Review>,
    pub decision: Option<Decision>,
    pub changed_at: i64,
}

impl Invoice {
    pub fn new(order: Order, provider: ProviderKind, now: i64, unix_time: i64) -> Self {
        Self {
            expires_at: now.saturating_add(order.deadline.saturating_sub(unix_time)),
            report: Report::unpaid(order.amount),
            order,
            provider,
            address: None,
            failure: None,
            reference: None,
            state: InvoiceState::Pending,
            review: None,
            decision: None,
            changed_at: now,
        }
    }

    pub fn can_cancel(&self) -> bool {
        self.state == InvoiceState::Pending && self.report.received == 0
    }

    /// Closes a pending invoice whose time is up. A payment that was sent in time can still open it again.
    pub fn expire_if_due(&mut self, now: i64) {
        if self.state == InvoiceState::Pending && now >= self.expires_at {
            self.state = InvoiceState::Expired;
            self.review = (self.report.received > 0).then_some(Review::Partial);
            self.changed_at = self.changed_at.max(self.expires_at);
        }
    }

    /// Applies a provider's report. One that brings no news changes nothing, so a review that the owner has closed
    /// stays closed.
    pub fn record(&mut self, report: Report, now: i64) {
        let before = std::mem::replace(&mut self.report, report);
        if (before.payment, before.received) == (report.payment, report.received) {
            return;
        }
        self.changed_at = now;
        let overpaid = (report.received / 2 >= self.order.amount).then_some(Review::Overpaid);
        if self.state == InvoiceState::Paid {
            // Only the owner takes credits back.
            if report.payment.is_in_full() {
                self.review = overpaid.filter(|_| report.received > before.received || self.review.is_some());
            } else if before.payment.is_in_full() || report.received < before.received {
                self.review = Some(Review::Undone);
            }
        } else if self.decision == Some(Decision::Reversed) {
            // Only the owner grants them again.
            if report.received > before.received {
                self.review = Some(Review::Late);
            }
        } else {
            (self.state, self.review) = match report.payment {
                Payment::Settled if self.order.account.is_none() => (InvoiceState::Invalid, Some(Review::Unclaimed)),
                Payment::Settled => (InvoiceState::Paid, overpaid),
                Payment::Confirming => (InvoiceState::Processing, None),
                Payment::Late => (InvoiceState::Expired, Some(Review::Late)),
                Payment::Refused => (InvoiceState::Invalid, Some(Review::Refused)),
                Payment::Short if self.state.is_open() && now < self.expires_at => (InvoiceState::Pending, None),
                Payment::Short => (InvoiceState::Expired, (report.received > 0).then_some(Review::Partial)),
            };
        }
    }
}
