//! Tests of how a wallet's transfers are summed up, and of the registry's choice of provider.

use clap::{Args, Command, FromArgMatches};
use protocol::InvoiceState;
use serde_json::{Value, json};

use super::wallet_rpc::assess;
use super::*;
use crate::store::payments::invoice::{Invoice, Order, Payment};

const DEADLINE: i64 = 1000;

fn invoice(state: InvoiceState) -> Invoice {
    let (name, package, chain) = ("Wren".into(), "small".into(), "XMR".into());
    let order = Order { id: 1, account: Some(1), name, package, credits: 5, chain, amount: 100, deadline: DEADLINE };
    Invoice { state, address: Some("ours".into()), ..Invoice::new(order, ProviderKind::Wallet, 0, 0) }
}

/// Returns a valid transfer that was sent in time, with `changes` made to it.
fn transfer(txid: &str, amount: u64, changes: Value) -> Value {
    let mut transfer = json!({
        "address": "ours", "txid": txid, "amount": amount, "timestamp": DEADLINE, "unlock_time": 0,
        "double_spend_seen": false,
    });
    transfer.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    transfer
}

#[test]
fn only_unlocked_transfers_to_the_address_count_and_the_newest_that_is_needed_sets_the_confirmations() {
    use Payment::*;
    let deep = |txid, amount| transfer(txid, amount, json!({ "confirmations": 10 }));
    let deep_but = |key: &str, value: Value| transfer("x", 100, json!({ "confirmations": 10, key: value }));
    let waiting = |txid, amount| transfer(txid, amount, json!({}));
    for (transfers, expected) in [
        (json!({}), (Short, 0, None)),
        (json!({ "in": [deep("a", 99)] }), (Short, 99, None)),
        (json!({ "in": [deep("a", 99)], "pool": [waiting("b", 1)] }), (Confirming, 100, Some(0))),
        (json!({ "in": [deep("a", 50)], "pool": [waiting("a", 50)] }), (Short, 50, None)),
        (json!({ "in": [deep("a", 100)], "pool": [waiting("b", 1)] }), (Settled, 101, Some(10))),
        (json!({ "in": [deep("a", u64::MAX), deep("b", 1)] }), (Settled, 1 << 64, Some(10))),
        (json!({ "in": [deep_but("confirmations", json!(9))] }), (Confirming, 100, Some(9))),
        (json!({ "in": [deep_but("unlock_time", json!(1))] }), (Refused, 0, None)),
        (json!({ "in": [deep_but("unlock_time", json!(1)), deep("a", 100)] }), (Settled, 100, Some(10))),
        (json!({ "pool": [deep_but("double_spend_seen", json!(true))] }), (Refused, 0, None)),
        (json!({ "in": [deep_but("address", json!("theirs"))] }), (Short, 0, None)),
        (json!({ "in": [deep_but("timestamp", json!(DEADLINE + 1))] }), (Late, 100, Some(10))),
    ] {
        let report = assess(&invoice(InvoiceState::Expired), serde_json::from_value(transfers.clone()).unwrap(), 10);
        assert_eq!((report.payment, report.received, report.confirmations), expected, "{transfers}");
    }
    let mined_late = serde_json::from_value(json!({ "in": [deep_but("timestamp", json!(DEADLINE + 1))] })).unwrap();
    assert_eq!(assess(&invoice(InvoiceState::Processing), mined_late, 10).payment, Settled);
}

/// Returns the provider that takes each chain's invoices, or the error.
fn chosen(flags: &str) -> String {
    let matches = Options::augment_args(Command::new("test")).get_matches_from(format!("test {flags}").split(' '));
    let options = Options::from_arg_matches(&matches).unwrap();
    let mut content = Content::embedded().unwrap();
    content.catalogue =
        content.parse_catalogue("c", b"[[package]]\nid = 'a'\ncredits = 1\nprice = { XMR = '1' }").unwrap();
    match configure(&options, &content, &TrustedRoots::default(), [0; 32]) {
        Ok((_, Some(registry))) => {
            registry.by_chain.iter().map(|(chain, it)| format!("{chain}={} ", it.kind)).collect()
        }
        Ok((_, None)) => "nothing is for sale".into(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn a_gateway_comes_before_a_wallet_unless_the_owner_says_otherwise() {
    let wallet = "--wallet-rpc xmr=http://127.0.0.1";
    let gateway = "--btcpay-url http://127.0.0.1 --btcpay-store S --btcpay-key-file key";
    for (flags, expected) in [
        (gateway.into(), "nothing is for sale"),
        (format!("{wallet} {gateway}"), "BTC=btcpay LTC=btcpay XMR=wallet "),
        (format!("{wallet} {gateway} --btcpay-chain XMR"), "XMR=btcpay "),
        (format!("{wallet} {gateway} --btcpay-chain XMR --payment-provider XMR=wallet"), "XMR=wallet "),
        (
            format!("{wallet} --payment-provider XMR=btcpay"),
            "payment_provider chooses btcpay for XMR, which has no such provider",
        ),
        (format!("{wallet} {wallet}"), "wallet_rpc names XMR twice"),
        (format!("{wallet} --wallet-rpc-login WOW=file"), "wallet_rpc_login names WOW, which has no wallet_rpc"),
        (wallet.replace("xmr", "BTC"), "wallet_rpc names BTC, which is not of Monero's family"),
        (wallet.replace("xmr", "DOGE"), "wallet_rpc names the chain \"DOGE\"; choose from GRIN, XMR, LTC, WOW, BTC"),
        ("--btcpay-store S".into(), "BTCPay needs all of btcpay_url, btcpay_store and btcpay_key_file"),
    ] {
        assert_eq!(chosen(&flags), expected);
    }
}
