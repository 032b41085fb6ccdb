//! The owner's settings for outside services. The field names are also the flags and the configuration keys.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, Command, ValueHint};
use game::content::{Chain, Content};
use nostr::key::PublicKey;

use super::endpoint::Endpoint;
use crate::os::args::{self, CHAIN_AND_FILE};
use crate::store::payments::invoice::ProviderKind;

/// The settings of payments, live chains and the World channel. With the defaults, there are none of these.
#[derive(Clone, clap::Args)]
#[group(id = "services")]
#[command(next_help_heading = "Outside services")]
pub struct Options {
    /// A Monero-family wallet RPC that takes payments in a chain, such as XMR=http://127.0.0.1:18083. May be repeated
    #[arg(long, value_name = "CHAIN=URL", env = "BLACKTHORN_WALLET_RPC", value_delimiter = ',', hide_env_values = true,
        value_parser = Unquoted(|text| for_chain(text, Endpoint::parse_http)))]
    pub(super) wallet_rpc: Vec<ForChain<Endpoint>>,

    /// A file that holds a wallet RPC's USER:PASSWORD. May be repeated
    #[arg(long, value_name = CHAIN_AND_FILE, env = "BLACKTHORN_WALLET_RPC_LOGIN", value_delimiter = ',',
        hide_env_values = true, value_parser = Unquoted(|text| for_chain(text, parse_login_file)))]
    pub(super) wallet_rpc_login: Vec<ForChain<PathBuf>>,

    /// The confirmations that a payment to a wallet needs
    #[arg(long, value_name = "N", env = "BLACKTHORN_CONFIRMATIONS", default_value_t = 10,
        value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub(super) confirmations: u32,

    /// The root URL of a BTCPay Server that takes payments
    #[arg(long, value_name = "URL", env = "BLACKTHORN_BTCPAY_URL", hide_env_values = true,
        value_parser = Unquoted(Endpoint::parse_http))]
    pub(super) btcpay_url: Option<Endpoint>,

    /// The id of the BTCPay store
    #[arg(long, value_name = "ID", env = "BLACKTHORN_BTCPAY_STORE", value_parser = parse_store_id)]
    pub(super) btcpay_store: Option<String>,

    /// A file that holds the BTCPay API key
    #[arg(long, value_name = "FILE", env = "BLACKTHORN_BTCPAY_KEY_FILE", hide_env_values = true,
        value_parser = Unquoted(parse_api_key_file), value_hint = ValueHint::FilePath)]
    pub(super) btcpay_key_file: Option<PathBuf>,

    /// A chain that the BTCPay store accepts. May be repeated
    #[arg(long, value_name = "CHAIN", env = "BLACKTHORN_BTCPAY_CHAIN", value_delimiter = ',',
        default_values = ["BTC", "LTC"])]
    pub(super) btcpay_chain: Vec<String>,

    /// The provider for a chain that has both: btcpay, which is the default, or wallet. May be repeated
    #[arg(long, value_name = "CHAIN=PROVIDER", env = "BLACKTHORN_PAYMENT_PROVIDER", value_delimiter = ',',
        value_parser = |text: &str| for_chain(text, parse_provider))]
    pub(super) payment_provider: Vec<ForChain<ProviderKind>>,

    /// The time that a player has to pay an invoice
    #[arg(long, value_name = "MINUTES", env = "BLACKTHORN_INVOICE_MINUTES", default_value_t = 30,
        value_parser = clap::value_parser!(u16).range(1..=1440))]
    pub(super) invoice_minutes: u16,

    /// A daemon whose blocks the live Delve follows, such as XMR=http://127.0.0.1:18081. May be repeated
    #[arg(long, value_name = "CHAIN=URL", env = "BLACKTHORN_CHAIN_RPC", value_delimiter = ',', hide_env_values = true,
        value_parser = Unquoted(|text| for_chain(text, Endpoint::parse_http)))]
    pub(super) chain_rpc: Vec<ForChain<Endpoint>>,

    /// A file that holds a daemon's USER:PASSWORD, such as bitcoind's .cookie. May be repeated
    #[arg(long, value_name = CHAIN_AND_FILE, env = "BLACKTHORN_CHAIN_RPC_LOGIN", value_delimiter = ',',
        hide_env_values = true, value_parser = Unquoted(|text| for_chain(text, parse_login_file)))]
    pub(super) chain_rpc_login: Vec<ForChain<PathBuf>>,

    /// A Nostr relay that carries the public World channel. May be repeated
    #[arg(long, value_name = "URL", env = "BLACKTHORN_NOSTR_RELAY", value_delimiter = ',', hide_env_values = true,
        value_parser = Unquoted(Endpoint::parse_websocket))]
    pub(super) nostr_relay: Vec<Endpoint>,

    /// A public key, as an npub or in hex, whose World lines players see; or "any". May be repeated
    #[arg(long, value_name = "KEY|any", env = "BLACKTHORN_NOSTR_TRUST", value_delimiter = ',', hide_env_values = true,
        value_parser = Unquoted(parse_trust))]
    pub(super) nostr_trust: Vec<Trust>,

    /// The hashtag of the World channel. Servers talk if they share it and a relay
    #[arg(long, value_name = "TAG", env = "BLACKTHORN_NOSTR_CHANNEL", default_value = "blackthorn-world",
        value_parser = parse_hashtag)]
    pub(super) nostr_channel: String,

    /// The event kind of a World line: 9, a chat message, or 1, a lasting public post
    #[arg(long, value_name = "KIND", env = "BLACKTHORN_NOSTR_KIND", default_value = "9",
        value_parser = PossibleValuesParser::new(["9", "1"]).try_map(|kind| kind.parse::<u16>()))]
    pub(super) nostr_kind: u16,

    /// A PEM file of certificate authorities to trust for https and wss, besides the system's
    #[arg(long, value_name = "FILE", env = "BLACKTHORN_TLS_CA", value_parser = args::path_parser(),
        value_hint = ValueHint::FilePath)]
    pub(super) tls_ca: Option<PathBuf>,
}

impl Options {
    pub(super) fn endpoints(&self) -> impl Iterator<Item = &Endpoint> {
        let daemons = self.wallet_rpc.iter().chain(&self.chain_rpc).map(|setting| &setting.value);
        daemons.chain(&self.btcpay_url).chain(&self.nostr_relay)
    }
}

/// A setting that is written `CHAIN=VALUE`.
#[derive(Clone)]
pub(super) struct ForChain<T> {
    chain: String,
    value: T,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trust {
    Any,
    Key(PublicKey),
}

/// A daemon or a wallet, with the file that holds its login, if it has one.
pub(super) struct Rpc<'a> {
    pub chain: &'a Chain,
    pub endpoint: Endpoint,
    pub login: Option<PathBuf>,
}

/// Pairs the URLs that `key` sets with their logins.
pub(super) fn rpcs<'a>(
    key: &str,
    endpoints: &[ForChain<Endpoint>],
    logins: &[ForChain<PathBuf>],
    content: &'a Content,
) -> Result<Vec<Rpc<'a>>> {
    let mut logins = by_chain(&format!("{key}_login"), logins, content)?;
    let rpc = |(id, endpoint): (&str, _)| Rpc { chain: content.chains.get(id), endpoint, login: logins.remove(id) };
    let rpcs = by_chain(key, endpoints, content)?.into_iter().map(rpc).collect();
    match logins.keys().next() {
        Some(id) => bail!("{key}_login names {id}, which has no {key}"),
        None => Ok(rpcs),
    }
}

/// Returns the values that `key` sets, by the ids of their chains.
pub(super) fn by_chain<'a, T: Clone>(
    key: &str,
    settings: &[ForChain<T>],
    content: &'a Content,
) -> Result<BTreeMap<&'a str, T>> {
    let mut values = BTreeMap::new();
    for ForChain { chain, value } in settings {
        let id = find_chain(key, chain, content)?.id.as_str();
        ensure!(values.insert(id, value.clone()).is_none(), "{key} names {id} twice");
    }
    Ok(values)
}

pub(super) fn find_chain<'a>(key: &str, id: &str, content: &'a Content) -> Result<&'a Chain> {
    match content.chains.find_as_typed(id) {
        Some(chain) => Ok(chain),
        None => bail!("{key} names the chain {id:?}; choose from {}", content.chains.ids()),
    }
}

fn for_chain<T>(text: &str, parse: fn(&str) -> Result<T, String>) -> Result<ForChain<T>, String> {
    let parts = text.split_once('=').filter(|(chain, _)| !chain.contains([':', '/']));
    let (chain, value) = parts.ok_or("start with the chain and an equals sign, such as XMR=")?;
    Ok(ForChain { chain: chain.trim().into(), value: parse(value.trim())? })
}

fn parse_login_file(text: &str) -> Result<PathBuf, String> {
    let path = args::expand_home(Path::new(text))?;
    if text.is_empty() || text.contains(':') && !path.exists() {
        return Err("name a file that holds USER:PASSWORD, not the login itself".into());
    }
    Ok(path)
}

fn parse_api_key_file(text: &str) -> Result<PathBuf, String> {
    let path = args::expand_home(Path::new(text))?;
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    if name.len() >= 32 && name.iter().all(u8::is_ascii_hexdigit) && !path.exists() {
        return Err("name a file that holds the API key, not the key itself".into());
    }
    Ok(path)
}

fn parse_provider(text: &str) -> Result<ProviderKind, String> {
    text.parse().or(Err("the provider is btcpay or wallet".into()))
}

fn parse_store_id(text: &str) -> Result<String, &'static str> {
    let is_id = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_id { Ok(text.into()) } else { Err("give the Store Id from the store's settings in BTCPay") }
}

fn parse_trust(text: &str) -> Result<Trust, String> {
    match text.trim() {
        text if text.eq_ignore_ascii_case("any") => Ok(Trust::Any),
        text => {
            PublicKey::parse(text).map(Trust::Key).or(Err("give a public key, as an npub or in hex, or any".into()))
        }
    }
}

fn parse_hashtag(text: &str) -> Result<String, &'static str> {
    let tag = text.trim().trim_start_matches('#').to_lowercase();
    let is_valid = (1..=64).contains(&tag.len()) && !tag.contains(char::is_whitespace);
    if is_valid { Ok(tag) } else { Err("a hashtag is one word of up to 64 bytes") }
}

/// A parser whose error does not repeat the value, because a password or a secret key may be in it by mistake.
#[derive(Clone)]
struct Unquoted<T>(fn(&str) -> Result<T, String>);

impl<T: Clone + Send + Sync + 'static> TypedValueParser for Unquoted<T> {
    type Value = T;

    fn parse_ref(&self, _: &Command, arg: Option<&Arg>, value: &OsStr) -> Result<T, clap::Error> {
        let flag = arg.and_then(Arg::get_long).map_or(String::new(), |long| format!("invalid value for --{long}: "));
        self.0(&value.to_string_lossy()).map_err(|cause| clap::Error::raw(ErrorKind::ValueValidation, flag + &cause))
    }
}
