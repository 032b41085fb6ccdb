//! Tests of invoices: whatever is reported and decided, and in whatever order, credits are granted at most once.

use proptest::prelude::*;
use protocol::InvoiceState;

use super::*;
use crate::store::cosmetics::entitlements;
use crate::store::payments::invoice::{Invoice, Order, Payment, ProviderKind, Report, Review};
use crate::store::payments::owner::{self, Settlement};
use crate::store::payments::player::{self, Purchase};
use crate::store::payments::provider::{self, Opened};

const PACKAGES: &[u8] = b"[[package]]\nid = 'a'\ncredits = 100\nbonus = 10\nprice = { XMR = '1', WOW = '1' }";
const SECONDS_TO_PAY: u64 = 600;

/// A store whose catalogue has a package, with one character.
struct Shop {
    _folder: tempfile::TempDir,
    store: Store,
    me: CharacterId,
}

impl Shop {
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut content = Content::embedded().unwrap();
        content.catalogue = content.parse_catalogue("packages", PACKAGES).unwrap();
        let database = Database::open(folder.path(), StorageKind::Disk, || 0, &Entropy::from_seed([0; 32])).unwrap();
        let store = Store::start(database, Arc::new(content), WriterMode::Task).unwrap();
        let create = |tx: &Tx| {
            roster::create(tx, PublicKey([1; 32]), "Wren", "warden", 0)?;
            crate::store::accounts::moderation::find_target(tx, "Wren")
        };
        let (me, _) = store.call(create).await.unwrap();
        Self { _folder: folder, store, me }
    }

    /// Opens an invoice, and gives it an address that is named after its id.
    async fn open(&self, chain: &'static str) -> std::result::Result<i64, String> {
        let me = self.me;
        let job = move |tx: &Tx| {
            let (package, provider, seconds_to_pay) = ("a".into(), ProviderKind::Wallet, SECONDS_TO_PAY as i64);
            let id = player::open(
                tx,
                me,
                Purchase { package, chain: chain.into(), provider, seconds_to_pay, unix_time: tx.now },
            )?;
            let order = owner::find(tx, id)?.order;
            let opened =
                Opened { address: format!("address{id}"), reference: id.to_string(), due: order.amount, order };
            provider::attach(tx, provider, opened, tx.now).map(|_| id)
        };
        self.store.call(job).await.map_err(|error| error.to_string())
    }

    async fn cancel(&self) -> bool {
        let me = self.me;
        self.store.call(move |tx| player::cancel(tx, me)).await.is_ok()
    }

    async fn report(&self, id: i64, payment: Payment, received: u128) -> (InvoiceState, Option<Review>) {
        let report = Report { payment, received, due: 0, confirmations: None };
        let (Invoice { state, review, .. }, _) =
            self.store.call(move |tx| provider::record(tx, id, report)).await.unwrap();
        (state, review)
    }

    async fn settle(&self, id: i64, settlement: Settlement) -> bool {
        self.store.call(move |tx| owner::settle(tx, id, settlement)).await.is_ok()
    }

    async fn credits(&self) -> u64 {
        let me = self.me;
        self.store.call(move |tx| entitlements::of_character(tx, me)).await.unwrap().credits
    }

    async fn faults(&self) -> String {
        self.store.call(|tx| Ok(audit::audit_in_transaction(tx.db)?.faults.join("\n"))).await.unwrap()
    }
}

async fn wait_out_the_invoice() {
    tokio::time::advance(std::time::Duration::from_secs(SECONDS_TO_PAY)).await;
}

#[tokio::test(start_paused = true)]
async fn an_account_has_one_invoice_open_and_five_unpaid() {
    let shop = Shop::new().await;
    assert_eq!([shop.open("XMR").await, shop.open("XMR").await], [Ok(1), Ok(1)]);
    assert_eq!(shop.open("WOW").await, Err("You have another invoice open.".into()));
    assert_eq!([shop.cancel().await, shop.cancel().await], [true, false]);
    assert_eq!(shop.open("XMR").await, Ok(1));
    assert_eq!(shop.open("BTC").await, Err("This server does not sell the package \"a\" for BTC.".into()));
    for id in 1..=5 {
        assert_eq!(shop.open("XMR").await, Ok(id));
        shop.report(id, Payment::Refused, 0).await;
    }
    assert_eq!(shop.open("XMR").await, Err("You have opened too many invoices. Try again in 10 min.".into()));
    wait_out_the_invoice().await;
    assert_eq!(shop.open("XMR").await, Ok(6));
    shop.report(6, Payment::Short, 1).await;
    assert!(!shop.cancel().await);
}

#[tokio::test(start_paused = true)]
async fn an_accounts_unpaid_addresses_are_offered_again_after_five_and_to_others_after_a_month() {
    let shop = Shop::new().await;
    let spares = async || {
        let past = shop.store.call(|tx| provider::past_addresses(tx, ProviderKind::Wallet, &owner::find(tx, 1)?.order));
        past.await.map(|past| (past.own_spare.len(), past.spare.len())).unwrap()
    };
    for expected in [0, 0, 0, 0, 5] {
        shop.open("XMR").await.unwrap();
        wait_out_the_invoice().await;
        assert_eq!(spares().await, (expected, 0));
    }
    shop.report(2, Payment::Late, 9).await;
    tokio::time::advance(std::time::Duration::from_secs(30 * 24 * 60 * 60)).await;
    assert_eq!(spares().await, (0, 4));
}

#[tokio::test(start_paused = true)]
async fn the_owner_reviews_what_the_rules_leave_open_and_a_decision_stands() {
    use InvoiceState::*;
    let shop = Shop::new().await;
    let id = shop.open("XMR").await.unwrap();
    assert_eq!(shop.report(id, Payment::Short, 1).await, (Pending, None));
    wait_out_the_invoice().await;
    assert_eq!(shop.report(id, Payment::Short, 1).await, (Expired, Some(Review::Partial)));
    assert!(shop.settle(id, Settlement::Dismiss).await);
    assert_eq!(shop.report(id, Payment::Short, 1).await, (Expired, None));
    assert_eq!(shop.report(id, Payment::Late, 9).await, (Expired, Some(Review::Late)));
    assert!(shop.settle(id, Settlement::Grant { to: None }).await);
    assert_eq!(shop.report(id, Payment::Short, 0).await, (Paid, Some(Review::Undone)));
    assert_eq!(shop.report(id, Payment::Confirming, 9).await, (Paid, None));
    assert_eq!(shop.credits().await, 110);
    assert!(shop.settle(id, Settlement::Reverse).await);
    assert_eq!(shop.report(id, Payment::Settled, 9).await, (Invalid, None));
    assert_eq!(shop.report(id, Payment::Settled, 18).await, (Invalid, Some(Review::Late)));
    assert_eq!(shop.credits().await, 0);
}

#[tokio::test(start_paused = true)]
async fn a_lost_invoice_never_gives_its_payment_to_another_order_with_its_id() {
    let shop = Shop::new().await;
    let id = shop.open("XMR").await.unwrap();
    let attach_lost = move |tx: &Tx| {
        let order = Order { deadline: -1, credits: 7, ..owner::find(tx, id)?.order };
        provider::attach(
            tx,
            ProviderKind::Wallet,
            Opened { order, address: "lost".into(), reference: "9".into(), due: 1 },
            0,
        )?;
        owner::find(tx, id).map(|it| (it.address.unwrap(), it.order.credits))
    };
    assert_eq!(shop.store.call(attach_lost).await, Ok(("address1".into(), 110)));
    shop.store.call(|tx| tx.execute("UPDATE invoices SET address = NULL, reference = NULL", [])).await.unwrap();
    assert_eq!(shop.store.call(attach_lost).await, Ok(("lost".into(), 7)));
}

#[tokio::test(start_paused = true)]
async fn the_audit_finds_credits_without_a_payment_and_a_payment_without_credits() {
    for (edit, fault) in [
        ("DELETE FROM credit_ledger", "invoice 1 is paid for 110 credits, and the ledger gave its account 0"),
        (
            "UPDATE invoices SET state = 'expired'",
            "invoice 1 is expired for 110 credits, and the ledger gave its account 110",
        ),
        ("UPDATE invoices SET payment = 'short'", "invoice 1 is paid, with no payment"),
        ("UPDATE credit_ledger SET invoice_id = NULL", "account 1 has a payment of 110 credits that belongs to none"),
        ("UPDATE invoices SET amount = '1.5'", "a row of invoices cannot be read"),
    ] {
        let shop = Shop::new().await;
        shop.report(shop.open("XMR").await.unwrap(), Payment::Settled, 9).await;
        assert_eq!(shop.faults().await, "");
        shop.store.call(move |tx| tx.execute(edit, [])).await.unwrap();
        let faults = shop.faults().await;
        assert!(faults.contains(fault), "{edit}: {faults}");
    }
}

#[test]
fn any_sequence_of_reports_and_decisions_leaves_the_credits_granted_once_or_not_at_all() {
    let config = ProptestConfig { cases: 1, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    proptest!(config, |(invoices in prop::collection::vec(prop::collection::vec((0..10usize, 0..3u128), 12), 25))| {
        runtime.block_on(async {
            let shop = Shop::new().await;
            for steps in invoices {
                let (before, id) = (shop.credits().await, shop.open("XMR").await.unwrap());
                let (mut is_paid, mut was_reversed) = (false, false);
                for (step, received) in steps {
                    match step {
                        0 => is_paid |= shop.settle(id, Settlement::Grant { to: None }).await,
                        1 if shop.settle(id, Settlement::Reverse).await => (is_paid, was_reversed) = (false, true),
                        1 | 2 => _ = shop.settle(id, Settlement::Dismiss).await,
                        3 => _ = shop.cancel().await,
                        4 => wait_out_the_invoice().await,
                        _ => {
                            use Payment::*;
                            let payment = [Short, Confirming, Settled, Late, Refused][step - 5];
                            shop.report(id, payment, received).await;
                            is_paid |= payment == Settled && !was_reversed;
                        }
                    }
                    assert_eq!(shop.credits().await - before, if is_paid { 110 } else { 0 });
                }
                shop.report(id, Payment::Refused, 0).await;
                wait_out_the_invoice().await;
            }
            assert_eq!(shop.faults().await, "");
        });
    });
}
