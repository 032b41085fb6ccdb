//! The fuzzer's ways into the code that reads outside services' replies. Only the feature `fuzzing` builds it.

use std::time::Duration;

use anyhow::Result;
use game::content::Content;
use nostr::event::Kind;
use nostr::key::{Keys, SecretKey};
use nostr::message::RelayMessage;
use protocol::InvoiceState;

use super::chains::daemons;
use super::chains::tracker::TipTracker;
use super::endpoint::Endpoint;
use super::http::{HttpClient, Login};
use super::nostr::filter::{ChannelId, EventFilter, remote_name};
use super::nostr::npub;
use super::options::Trust;
use super::payments::btcpay::Btcpay;
use super::payments::provider::Provider;
use super::payments::wallet_rpc::WalletRpc;
use super::tls::TrustedRoots;
use crate::store::accounts::nostr_keys::KnownKeys;
use crate::store::payments::invoice::{Invoice, Order, ProviderKind};
use crate::store::payments::provider::PastAddresses;

/// A client of each kind of service that speaks HTTP, all for one address.
pub struct HttpServices {
    daemon: HttpClient,
    wallet: WalletRpc,
    gateway: Btcpay,
}

impl HttpServices {
    pub fn new(url: &str, content: &Content) -> Result<Self> {
        let endpoint = Endpoint::parse_http(url).map_err(anyhow::Error::msg)?;
        let client = || HttpClient::new(endpoint.clone(), Login::None, &TrustedRoots::default());
        let chain = content.chains.get("XMR").clone();
        Ok(Self {
            daemon: client(),
            wallet: WalletRpc { client: client(), tag: "tag".into(), confirmations: 10 },
            gateway: Btcpay { client: client(), store: "store".into(), chain, tag: "tag".into() },
        })
    }

    /// Makes the call that `name` names: a family of chains, or a provider and one of its methods, such as
    /// `wallet check`. Returns whether the replies were accepted.
    pub fn call(&self, name: &str) -> bool {
        if let Some(read_tip) = daemons::for_family(name) {
            let mut tracker = TipTracker::new(Duration::from_secs(60));
            return (0..2).all(|_| read_tip(&self.daemon).map(|tip| tracker.observe(tip, 0)).is_ok());
        }
        let (provider, method): (&dyn Provider, _) = match name.split_once(' ') {
            Some(("wallet", method)) => (&self.wallet, method),
            Some(("btcpay", method)) => (&self.gateway, method),
            _ => return false,
        };
        let (name, package, chain) = ("Wren".into(), "small".into(), "XMR".into());
        let order = Order { id: 1, account: Some(1), name, package, credits: 5, chain, amount: 100, deadline: 1000 };
        let invoice = Invoice {
            state: InvoiceState::Expired,
            address: Some("ours".into()),
            reference: Some("1".into()),
            ..Invoice::new(order.clone(), ProviderKind::Wallet, 0, 0)
        };
        match method {
            "list" => provider.list().is_ok(),
            "open" => provider.open(order, &PastAddresses::default()).is_ok(),
            "check" => provider.check(&invoice).is_ok(),
            _ => false,
        }
    }
}

/// Parses a relay's message, and filters the event in it as a server that trusts any key would. Returns whether it is
/// an event.
pub fn filter_relay_message(text: &str) -> Result<bool> {
    let RelayMessage::Event { event, .. } = RelayMessage::from_json(text)? else { return Ok(false) };
    let own_key = Keys::new(SecretKey::from_slice(&[1; 32])?).public_key();
    let channel = ChannelId { hashtag: "world".into(), kind: Kind::from(9) };
    let mut filter = EventFilter::new(own_key, channel, vec![Trust::Any], event.created_at);
    let _ = filter.check(&event, &KnownKeys::default(), event.created_at);
    // A forged event stops before it is named.
    remote_name(&event, &npub(&event.pubkey), false);
    Ok(true)
}
