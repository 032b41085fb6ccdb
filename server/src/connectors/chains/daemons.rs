//! Reads the tip of a chain from each family's daemon.

use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, anyhow};
use game::content::Chain;
use game::mode::Block;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tracker::Tip;
use crate::connectors::http::HttpClient;

pub(crate) type ReadTip = fn(&HttpClient) -> Result<Tip>;

pub(crate) fn for_family(family: &str) -> Option<ReadTip> {
    match family {
        Chain::MONERO_FAMILY => Some(monero),
        Chain::BITCOIN_FAMILY => Some(bitcoin),
        Chain::GRIN_FAMILY => Some(grin),
        _ => None,
    }
}

#[derive(Default, Deserialize)]
struct Hash(#[serde(with = "hex")] [u8; 32]);

/// A block header, under each family's names for its fields.
#[derive(Deserialize)]
struct Header<Time> {
    height: u64,
    hash: Hash,
    /// Bitcoin's first block has none.
    #[serde(default, alias = "prev_hash", alias = "previousblockhash")]
    previous: Hash,
    #[serde(alias = "time")]
    timestamp: Time,
}

impl<Time> Header<Time> {
    fn tip(&self, timestamp: i64) -> Tip {
        let block = Block { height: self.height, hash: self.hash.0 };
        Tip { block, parent: self.previous.0, timestamp, is_syncing: false, target_height: self.height }
    }
}

fn monero(daemon: &HttpClient) -> Result<Tip> {
    #[derive(Deserialize)]
    struct Info {
        synchronized: bool,
        #[serde(default)]
        busy_syncing: bool,
    }
    #[derive(Deserialize)]
    struct Last {
        block_header: Header<i64>,
    }
    let Info { synchronized, busy_syncing } = daemon.json_rpc("/json_rpc", "get_info", json!({}))?;
    let Last { block_header } = daemon.json_rpc("/json_rpc", "get_last_block_header", json!({}))?;
    Ok(Tip { is_syncing: busy_syncing || !synchronized, ..block_header.tip(block_header.timestamp) })
}

fn bitcoin(daemon: &HttpClient) -> Result<Tip> {
    #[derive(Deserialize)]
    struct Info {
        bestblockhash: String,
        headers: u64,
        initialblockdownload: bool,
    }
    let info: Info = daemon.json_rpc("/", "getblockchaininfo", json!([]))?;
    let header: Header<i64> = daemon.json_rpc("/", "getblockheader", json!([info.bestblockhash]))?;
    Ok(Tip { is_syncing: info.initialblockdownload, target_height: info.headers, ..header.tip(header.timestamp) })
}

/// Grin's foreign API does not say whether the node is in sync, so only its blocks' timestamps show that.
fn grin(daemon: &HttpClient) -> Result<Tip> {
    #[derive(Deserialize)]
    struct Head {
        last_block_pushed: String,
    }
    let refused = |error: Value| anyhow!("it answered {error}");
    let head: Result<Head, _> = daemon.json_rpc("/v2/foreign", "get_tip", json!([]))?;
    let params = json!([null, head.map_err(refused)?.last_block_pushed, null]);
    let header: Result<Header<String>, _> = daemon.json_rpc("/v2/foreign", "get_header", params)?;
    let header = header.map_err(refused)?;
    let time = humantime::parse_rfc3339(&header.timestamp).context("its block's timestamp cannot be read")?;
    Ok(header.tip(time.duration_since(UNIX_EPOCH)?.as_secs().cast_signed()))
}
