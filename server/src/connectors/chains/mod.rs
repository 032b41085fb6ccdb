//! The chain watchers: one task for each daemon, which polls it and announces its new blocks.

pub(super) mod daemons;
pub(super) mod tracker;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use game::content::{Chain, Content};
use tokio::time::{Instant, sleep};

use self::daemons::ReadTip;
use self::tracker::TipTracker;
use super::http::{HttpClient, Login, off_thread};
use super::options::{self, Options, Rpc};
use super::tls::TrustedRoots;
use crate::os::clock::system_wall_clock;
use crate::runtime::state::ServerState;

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// How long a daemon may fail, or be behind, before its chain counts as quiet.
const QUIET_AFTER: Duration = Duration::from_secs(10);

pub(super) struct Watcher {
    pub chain: Chain,
    daemon: Arc<HttpClient>,
    read_tip: ReadTip,
}

pub(super) fn configure(options: &Options, content: &Content, roots: &TrustedRoots) -> Result<Vec<Watcher>> {
    let watcher = |Rpc { chain, endpoint, login }| {
        let Chain { id, family, .. } = chain;
        let read_tip = daemons::for_family(family)
            .with_context(|| format!("chain_rpc names {id}, and no daemon of its family {family:?} can be followed"))?;
        let daemon = Arc::new(HttpClient::new(endpoint, login.map_or(Login::None, Login::Password), roots));
        Ok(Watcher { chain: chain.clone(), daemon, read_tip })
    };
    options::rpcs("chain_rpc", &options.chain_rpc, &options.chain_rpc_login, content)?
        .into_iter()
        .map(watcher)
        .collect()
}

impl Watcher {
    pub async fn run(self, server: Arc<ServerState>) {
        let (chains, health, id) = (&server.services.chains, &server.services.health, &self.chain.id);
        let service = format!("chain-rpc {id}");
        health.register(&service);
        let mut tracker = TipTracker::new(Duration::from_secs(self.chain.mean_seconds.into()));
        let mut worked_at = None;
        loop {
            let tip = off_thread(&self.daemon, self.read_tip).await;
            match tip.and_then(|tip| Ok((tip.block.height, tracker.observe(tip, system_wall_clock())?))) {
                Ok((height, new_block)) => {
                    worked_at = Some(Instant::now());
                    health.report_working(&service);
                    // A block is shown once it is announced, so that the height changes with the bell.
                    if !tracker.has_candidate() {
                        chains.set_height(id, Some(height));
                    }
                    if let Some(block) = new_block {
                        tracing::debug!("{id} has block {} {}", block.height, hex::encode(block.hash));
                        chains.announce(id, block);
                    }
                }
                Err(cause) if worked_at.is_none_or(|at| at.elapsed() >= QUIET_AFTER) => {
                    health.report_failure(&service, &cause);
                    chains.set_height(id, None);
                    tracker.interrupt();
                }
                Err(_) => {}
            }
            sleep(POLL_INTERVAL).await;
        }
    }
}
