//! The Blackthorn server, as a library so that the client can also run it offline.
//!
//! It opens no socket and reads no date by itself: the caller supplies a [`Database`], [`Entropy`], and streams or a
//! [`Listener`].
//!
//! The default feature `cli` adds the `blackthorn-server` program: its command line, administration and tools, and its
//! connectors to outside services.

// Without `cli`, the store queries and jobs that only the program calls are unused, and the linker drops them.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

pub mod admin;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "cli")]
pub mod connectors;
mod instance;
mod limits;
mod matchmaking;
mod modes;
mod net;
pub mod os;
mod refusal;
mod runtime;
mod services;
mod session;
mod settings;
mod social;
mod store;
#[cfg(test)]
mod tests;
#[cfg(feature = "cli")]
pub mod tools;
mod updates;

use std::sync::Arc;

use game::content::Content;
use parking_lot::Mutex;
use protocol::{Beacon, PublicKey};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use crate::instance::registry::InstanceRegistry;
use crate::instance::{recovery, saved_runs};
use crate::limits::address::AddressLimiter;
use crate::limits::chat::ChatLimiter;
use crate::matchmaking::queue::Queues;
use crate::modes::registry::Modes;
use crate::net::connection::{self, MAX_CONCURRENT_REJECTS};
pub use crate::net::listener::Listener;
pub use crate::net::peer::Peer;
use crate::net::stream::Stream;
pub use crate::os::clock::{WallClock, system_wall_clock};
pub use crate::os::entropy::Entropy;
use crate::runtime::shutdown::Shutdown;
use crate::runtime::state::ServerState;
use crate::services::Services;
use crate::session::character_lock::CharacterLocks;
use crate::session::passwords::Passwords;
pub use crate::settings::{BotPolicy, Limits, Settings};
use crate::social::Social;
use crate::store::Store;
use crate::store::runs::{self, queue_fees};
pub use crate::store::{Database, OpenOutcome, StorageKind, WriterMode, has_world};
pub use crate::updates::Updates;

/// The arguments of `Server::start`. The caller supplies the storage, threads and randomness, so a test can control
/// them.
pub struct ServerDeps {
    pub content: Arc<Content>,
    pub database: Database,
    pub writer: WriterMode,
    /// The runtime that runs the instances. If it has its own threads, busy connections cannot delay a tick.
    pub instance_runtime: Handle,
    pub entropy: Entropy,
    pub settings: Settings,
    pub updates: Updates,
    /// Whether this is the offline world. Its runs can be paused and, if their mode allows, are resumed after a restart
    /// instead of refunded.
    pub is_offline: bool,
}

/// A running game server.
pub struct Server(Arc<ServerState>, Arc<Modes>);

impl Server {
    /// Starts a server on the current tokio runtime, after resuming or refunding the runs that the last process left
    /// open.
    pub async fn start(deps: ServerDeps) -> anyhow::Result<Self> {
        Self::start_with_services(deps, Services::default()).await
    }

    async fn start_with_services(deps: ServerDeps, services: Services) -> anyhow::Result<Self> {
        let server = Self::new(deps, services)?;
        recovery::recover(&server.0).await?;
        runtime::tick_task::spawn(server.0.clone(), server.1.clone());
        Ok(server)
    }

    /// Returns whether the offline world holds a run that its player can resume, and changes nothing in it.
    pub async fn has_saved_run(deps: ServerDeps) -> anyhow::Result<bool> {
        let server = Self::new(deps, Services::default())?;
        let saved = server.0.store.call(runs::list_saved).await;
        server.close().await;
        Ok(!saved?.is_empty())
    }

    /// Ends the offline world's saved runs as extractions, so that their heroes keep their bags.
    pub async fn extract_saved_runs(deps: ServerDeps) -> anyhow::Result<()> {
        let server = Self::new(deps, Services::default())?;
        let extract = async {
            saved_runs::log_extractions(&server.0).await?;
            anyhow::Ok(recovery::recover(&server.0).await?)
        };
        let extracted = extract.await;
        server.stop().await;
        extracted
    }

    fn new(deps: ServerDeps, services: Services) -> anyhow::Result<Self> {
        let ServerDeps { content, database, writer, instance_runtime, entropy, settings, updates, is_offline } = deps;
        let modes = Arc::new(Modes::new(&content, &settings, &services, is_offline));
        let social = Social::new(Queues::new(content.clone(), settings.bots), services.card(), modes.social_hooks());
        let state = Arc::new(ServerState {
            key: database.key().clone(),
            store: Store::start(database, content.clone(), writer)?,
            address_limiter: AddressLimiter::new(settings.limits),
            content,
            settings,
            updates,
            is_offline,
            entropy,
            shutdown: Shutdown::default(),
            mode_persistence: modes.clone(),
            instances: InstanceRegistry::default(),
            instance_runtime,
            chat_limiter: ChatLimiter::default(),
            reject_slots: Arc::new(Semaphore::new(MAX_CONCURRENT_REJECTS)),
            character_locks: CharacterLocks::default(),
            passwords: Passwords::default(),
            services,
            social: Arc::new(Mutex::new(social)),
            matchmaking_lock: tokio::sync::Mutex::default(),
        });
        Ok(Self(state, modes))
    }

    /// Returns the server's public key, whose fingerprint players are shown.
    pub fn public_key(&self) -> PublicKey {
        self.0.key.public()
    }

    /// Spawns the task that serves one client over `stream`, or that rejects it if it exceeds a connection limit.
    pub fn serve_connection(&self, stream: impl AsyncRead + AsyncWrite + Send + 'static, peer: Peer) {
        connection::serve(self.0.clone(), self.1.clone(), Stream::Other(Box::pin(stream)), peer);
    }

    /// Accepts connections and answers discovery requests, until this future is dropped.
    pub async fn listen(&self, listener: Listener) {
        let beacon = || {
            let players = self.0.social.lock().presence.connected_count().try_into().unwrap_or(u16::MAX);
            Beacon { name: self.0.settings.name.clone(), player_count: players }
        };
        let accept_loop = async {
            loop {
                // While `MAX_CONCURRENT_REJECTS` rejections are in progress, leave new connections in the kernel's
                // backlog.
                drop(self.0.reject_slots.acquire().await);
                let (stream, peer) = listener.accept().await;
                connection::serve(self.0.clone(), self.1.clone(), Stream::Tcp(stream), Peer::Remote(peer));
            }
        };
        tokio::join!(accept_loop, listener.answer_discovery(beacon));
    }

    /// Shuts down: notifies the players, refunds the queues, refunds or suspends the runs, and unlocks the data folder.
    pub async fn stop(self) {
        self.stop_gameplay().await;
        self.close().await;
    }

    /// Ends all connections and instances, and refunds the queues. This is the first half of [`Self::stop`]. Nothing
    /// changes the world after it, so the final backup can be made before the store closes.
    async fn stop_gameplay(&self) {
        self.0.shutdown.begin();
        self.0.shutdown.wait_for_tasks().await;
        if let Err(error) = self.0.store.call(queue_fees::refund_all).await {
            tracing::error!("{error}; the queues will be refunded at the next start");
        }
    }

    async fn close(self) {
        self.0.store.close().await;
    }
}
