//! The provider for a BTCPay Server store, through its Greenfield API. An invoice's metadata holds the order.

use anyhow::{Context, Result, bail, ensure};
use game::content::Chain;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::provider::{Provider, validate_address};
use crate::connectors::http::HttpClient;
use crate::os::clock::system_wall_clock;
use crate::store::payments::invoice::{Invoice, Order, Payment, Report};
use crate::store::payments::provider::{Opened, PastAddresses};

const PAGE_SIZE: usize = 100;
/// The most pages that are read in the search for lost invoices. The newest come first.
const MAX_PAGES: usize = 50;

pub(crate) struct Btcpay {
    pub client: HttpClient,
    pub store: String,
    pub chain: Chain,
    /// The search term of this world's invoices in this chain, which also starts their order ids.
    pub tag: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GatewayInvoice {
    id: String,
    amount: String,
    currency: String,
    status: Status,
    additional_status: String,
    metadata: Metadata,
    #[serde(default)]
    payment_methods: Vec<PaymentMethod>,
}

#[derive(Clone, Copy, Deserialize)]
enum Status {
    New,
    Processing,
    Expired,
    Invalid,
    Settled,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    order_id: Option<String>,
    /// The order, as JSON in a string, because BTCPay may round a large number.
    blackthorn_order: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PaymentMethod {
    payment_method_id: String,
    destination: String,
    total_paid: String,
    due: String,
}

impl Provider for Btcpay {
    fn sync(&self) -> Result<()> {
        self.client.rest::<Vec<IgnoredAny>>(&format!("{}?take=1", self.path()), None).map(drop)
    }

    fn list(&self) -> Result<Vec<Opened>> {
        let mut all = Vec::new();
        for skip in (0..MAX_PAGES).map(|page| page * PAGE_SIZE) {
            let page = self.search(&format!("textSearch={}&skip={skip}&take={PAGE_SIZE}", self.tag))?;
            let opened = |found: &GatewayInvoice| {
                let order: Order = serde_json::from_str(found.metadata.blackthorn_order.as_ref()?).ok()?;
                self.opened(order, found).ok()
            };
            all.extend(page.iter().filter_map(opened));
            if page.len() < PAGE_SIZE {
                break;
            }
        }
        Ok(all)
    }

    fn open(&self, order: Order, _past: &PastAddresses) -> Result<Opened> {
        // Creation has no idempotency key, so look first for the invoice of an earlier attempt.
        if let Some(found) = self.find(&order)?.pop() {
            return self.opened(order, &found);
        }
        let request = json!({
            // Without an amount, any payment would settle the invoice.
            "amount": self.chain.format_amount(order.amount),
            "currency": self.chain.id,
            "additionalSearchTerms": [self.tag],
            "metadata": {
                "orderId": self.order_id(&order),
                "itemDesc": format!("{} Blackthorn credits", order.credits),
                "blackthornOrder": serde_json::to_string(&order)?,
            },
            "checkout": {
                "paymentMethods": [self.method_id()],
                "lazyPaymentMethods": false,
                "paymentTolerance": 0,
                "expirationMinutes": (order.deadline - system_wall_clock()).max(1).cast_unsigned().div_ceil(60),
            },
        });
        self.client.rest::<IgnoredAny>(&self.path(), Some(&request)).context("it did not create the invoice")?;
        let found = self.find(&order)?.pop().context("it does not list the invoice that it created")?;
        self.opened(order, &found)
    }

    fn check(&self, invoice: &Invoice) -> Result<Report> {
        let found = self.find(&invoice.order)?.into_iter().find(|it| Some(&it.id) == invoice.reference.as_ref());
        // The list leaves out an invoice that the owner has archived. That ends an open one, and undoes no payment.
        let Some(found) = found else {
            let payment = if invoice.state.is_open() { Payment::Refused } else { invoice.report.payment };
            return Ok(Report { payment, ..invoice.report });
        };
        let method = self.method(&invoice.order, &found)?;
        let received = self.amount(&method.total_paid)?;
        let payment = match (found.status, found.additional_status.as_str()) {
            (Status::Invalid, _) => Payment::Refused,
            (Status::Settled, "Marked") => Payment::Settled,
            // An invoice may keep its status after a reorganisation has taken its payment away.
            _ if received < invoice.order.amount => Payment::Short,
            (_, "PaidLate") => Payment::Late,
            (_, "PaidPartial") | (Status::New | Status::Expired, _) => Payment::Short,
            (Status::Processing, _) => Payment::Confirming,
            (Status::Settled, _) => Payment::Settled,
        };
        Ok(Report { payment, received, due: self.due(method)?, confirmations: None })
    }
}

impl Btcpay {
    fn path(&self) -> String {
        format!("/api/v1/stores/{}/invoices", self.store)
    }

    fn order_id(&self, order: &Order) -> String {
        format!("{}-{}-{}", self.tag, order.id, order.deadline)
    }

    fn method_id(&self) -> String {
        format!("{}-CHAIN", self.chain.id)
    }

    fn search(&self, query: &str) -> Result<Vec<GatewayInvoice>> {
        self.client.rest(&format!("{}?{query}&includePaymentMethods=true", self.path()), None)
    }

    fn find(&self, order: &Order) -> Result<Vec<GatewayInvoice>> {
        self.search(&format!("orderId={}", self.order_id(order)))
    }

    /// Returns how an invoice is paid in this chain, after checking that it is the invoice for `order`.
    fn method<'a>(&self, order: &Order, found: &'a GatewayInvoice) -> Result<&'a PaymentMethod> {
        let GatewayInvoice { amount, currency, metadata, .. } = found;
        ensure!(metadata.order_id == Some(self.order_id(order)), "it answered with another order's invoice");
        if *currency != order.chain || self.amount(amount)? != order.amount {
            bail!(
                "its invoice is for {amount} {currency}, not {} {}",
                self.chain.format_amount(order.amount),
                order.chain
            );
        }
        let method = found.payment_methods.iter().find(|it| it.payment_method_id == self.method_id());
        method.with_context(|| format!("its invoice has no payment method {}", self.method_id()))
    }

    fn opened(&self, order: Order, found: &GatewayInvoice) -> Result<Opened> {
        let method = self.method(&order, found)?;
        let (address, due) = (validate_address(&method.destination)?, self.due(method)?);
        Ok(Opened { order, address, reference: found.id.clone(), due })
    }

    /// An overpaid invoice's `due` is negative.
    fn due(&self, method: &PaymentMethod) -> Result<u128> {
        if method.due.starts_with('-') { Ok(0) } else { self.amount(&method.due) }
    }

    fn amount(&self, text: &str) -> Result<u128> {
        self.chain.parse_amount(text).with_context(|| format!("it gave {text:?} as an amount of {}", self.chain.id))
    }
}
