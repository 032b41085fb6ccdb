//! The tasks that talk to outside services: payment providers, chain daemons and Nostr relays. They are the only code
//! that opens a connection, and none exists unless the owner's options name its service.

mod chains;
mod endpoint;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod http;
pub(crate) mod nostr;
mod options;
mod payments;
mod tls;

use std::sync::Arc;

use anyhow::Result;
use protocol::SecretKey;
use sha2::{Digest, Sha256};
use tokio::task::JoinSet;

use self::nostr::Bridge;
pub use self::options::Options;
use self::tls::TrustedRoots;
use crate::services::Services;
use crate::services::live_chains::LiveChains;
use crate::{Server, ServerDeps};

/// Starts a server with the services that `options` name, after checking them against each other and the content. The
/// connectors run until the returned tasks are shut down.
pub async fn start_server(deps: ServerDeps, options: &Options) -> Result<(Server, JoinSet<()>)> {
    let (content, world_key) = (&deps.content, deps.database.key());
    let roots = TrustedRoots::load(options)?;
    let (pollers, payments) = payments::configure(options, content, &roots, derive_key(world_key, "invoices"))?;
    let watchers = chains::configure(options, content, &roots)?;
    let chains = Arc::new(LiveChains::new(watchers.iter().map(|watcher| watcher.chain.id.clone())));
    let (bridge, world_chat) = Bridge::configure(options, &roots, derive_key(world_key, "nostr"))?.unzip();
    let server =
        Server::start_with_services(deps, Services { payments, chains, world_chat, ..Services::default() }).await?;

    let mut tasks = JoinSet::new();
    for poller in pollers {
        tasks.spawn(poller.run(server.0.clone()));
    }
    for watcher in watchers {
        tasks.spawn(watcher.run(server.0.clone()));
    }
    if let Some(bridge) = bridge {
        bridge.spawn(&server.0, &mut tasks);
    }
    Ok((server, tasks))
}

/// Derives a key for one purpose. It follows the world through backups, and reveals nothing of the world's own key.
fn derive_key(world_key: &SecretKey, purpose: &str) -> [u8; 32] {
    Sha256::new().chain_update("blackthorn ").chain_update(purpose).chain_update(world_key.0).finalize().into()
}
