//! Payments: builds the configured providers, a poller for each of their chains, and the registry that picks one.

pub(super) mod btcpay;
mod poller;
pub(super) mod provider;
#[cfg(test)]
mod tests;
pub(super) mod wallet_rpc;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use game::content::{Chain, Content};
use protocol::QrCode;
use qrcodegen::QrCodeEcc;

use self::btcpay::Btcpay;
pub(super) use self::poller::Poller;
use self::wallet_rpc::WalletRpc;
use super::http::{HttpClient, Login};
use super::options::{self, Options, Rpc};
use super::tls::TrustedRoots;
use crate::os::clock::system_wall_clock;
use crate::services::checkout::{ChosenProvider, ProviderRegistry};
use crate::store::payments::invoice::ProviderKind;

/// Returns the pollers, and the registry if anything can be sold. `tag_key` marks this world's invoices at a provider.
pub(super) fn configure(
    options: &Options,
    content: &Content,
    roots: &TrustedRoots,
    tag_key: [u8; 32],
) -> Result<(Vec<Poller>, Option<ProviderRegistry>)> {
    // The tag is secret, so nobody else who can add invoices to a provider can add one that a restore would adopt.
    let tag = format!("blackthorn-{}", hex::encode(&tag_key[..8]));
    let mut pollers = gateways(options, content, roots, &tag)?;
    for Rpc { chain, endpoint, login } in
        options::rpcs("wallet_rpc", &options.wallet_rpc, &options.wallet_rpc_login, content)?
    {
        ensure!(chain.family == Chain::MONERO_FAMILY, "wallet_rpc names {}, which is not of Monero's family", chain.id);
        let client = HttpClient::new(endpoint, login.map_or(Login::None, Login::Password), roots);
        let wallet = WalletRpc { client, tag: tag.clone(), confirmations: options.confirmations };
        pollers.push(Poller::new(ProviderKind::Wallet, &chain.id, Arc::new(wallet)));
    }
    let registry = ProviderRegistry {
        by_chain: Arc::new(choose(
            &pollers,
            options::by_chain("payment_provider", &options.payment_provider, content)?,
        )?),
        seconds_to_pay: 60 * i64::from(options.invoice_minutes),
        confirmations: options.confirmations,
        wall_clock: system_wall_clock,
        encode_qr,
    };
    let can_sell = !registry.packages(content).is_empty();
    if !can_sell && !pollers.is_empty() {
        tracing::warn!(
            "nothing is for sale: the catalogue has no [[package]] with a price in a chain that has a provider"
        );
    }
    Ok((pollers, can_sell.then_some(registry)))
}

fn gateways(options: &Options, content: &Content, roots: &TrustedRoots, tag: &str) -> Result<Vec<Poller>> {
    let (url, store, key_file) = match (&options.btcpay_url, &options.btcpay_store, &options.btcpay_key_file) {
        (None, None, None) => return Ok(Vec::new()),
        (Some(url), Some(store), Some(key_file)) => (url, store, key_file),
        _ => bail!("BTCPay needs all of btcpay_url, btcpay_store and btcpay_key_file"),
    };
    let mut pollers = BTreeMap::new();
    for id in &options.btcpay_chain {
        let chain = options::find_chain("btcpay_chain", id, content)?;
        let client = HttpClient::new(url.clone(), Login::Token(key_file.clone()), roots);
        let gateway = Btcpay { client, store: store.clone(), chain: chain.clone(), tag: format!("{tag}-{}", chain.id) };
        pollers.insert(&chain.id, Poller::new(ProviderKind::Btcpay, &chain.id, Arc::new(gateway)));
    }
    Ok(pollers.into_values().collect())
}

/// Picks each chain's provider for new invoices: the owner's preference, or else the first poller's. The others go on
/// watching the invoices that they have.
fn choose(pollers: &[Poller], preferred: BTreeMap<&str, ProviderKind>) -> Result<BTreeMap<String, ChosenProvider>> {
    let mut chosen = BTreeMap::new();
    for Poller { kind, chain, wakeup, .. } in pollers {
        if preferred.get(chain.as_str()).is_none_or(|preferred| preferred == kind) {
            chosen.entry(chain.clone()).or_insert(ChosenProvider { kind: *kind, wakeup: wakeup.clone() });
        }
    }
    match preferred.iter().find(|(chain, _)| !chosen.contains_key(**chain)) {
        Some((chain, kind)) => bail!("payment_provider chooses {kind} for {chain}, which has no such provider"),
        None => Ok(chosen),
    }
}

fn encode_qr(text: &str) -> Option<QrCode> {
    let code = qrcodegen::QrCode::encode_text(text, QrCodeEcc::Medium).ok()?;
    Some(QrCode::from_fn(code.size().try_into().ok()?, |x, y| code.get_module(x.into(), y.into())))
}
