//! The Blackthorn server, as a library so that the client can also run it offline.
//!
//! It opens no socket and reads no date by itself: the caller supplies a [`Database`], [`Entropy`], and streams or a
//! [`Listener`].

mod allowance;
mod bell;
mod chores;
mod claims;
mod clock;
mod commons;
mod connection;
pub mod custom;
mod desk;
mod dispatch;
mod doorway;
pub mod files;
pub mod flags;
mod idle;
mod instance;
mod journal;
pub mod load;
mod meters;
mod oracle;
pub mod owner;
mod passwords;
mod peer;
mod port;
mod porter;
mod realm;
mod session;
mod settings;
mod store;
#[cfg(test)]
mod tests;
pub mod tools;
mod vestibule;

use std::sync::Arc;

use game::content::Content;
use protocol::{Beacon, PublicKey};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::runtime::Handle;

pub use crate::clock::{Calendar, Entropy, system_calendar};
pub use crate::doorway::Doorway;
pub use crate::peer::Peer;
use crate::realm::Realm;
pub use crate::settings::{Bots, Limits, Settings};
pub use crate::store::{Database, Medium, Opening, Writer};
use crate::store::{Store, queues};

/// The dependencies that a server is started with.
pub struct Parts {
    pub content: Arc<Content>,
    pub database: Database,
    pub writer: Writer,
    /// The runtime that runs the instances. If it has its own threads, busy connections cannot delay a tick.
    pub worlds: Handle,
    pub entropy: Entropy,
    pub settings: Settings,
    /// Whether this is the offline world. Its runs can be paused, and are resumed instead of refunded.
    pub offline: bool,
}

/// A running game server.
pub struct Server(Arc<Realm>);

impl Server {
    /// Starts a server on the current tokio runtime, after resuming or refunding the runs that the last process left
    /// open.
    pub async fn start(parts: Parts) -> anyhow::Result<Self> {
        let Parts { content, database, writer, worlds, entropy, settings, offline } = parts;
        let realm = Arc::new(Realm {
            key: database.key().clone(),
            store: Store::start(database, content.clone(), writer)?,
            commons: commons::Shared::new(content.clone(), settings.clone()),
            porter: porter::Porter::new(settings.limits),
            rebuffs: Arc::new(tokio::sync::Semaphore::new(realm::REBUFFS_AT_ONCE)),
            content,
            worlds,
            entropy,
            settings,
            passwords: passwords::Passwords::default(),
            gate: tokio::sync::Mutex::default(),
            claims: claims::Claims::default(),
            stopping: tokio::sync::watch::Sender::new(false),
            local: offline,
            doors: std::sync::Mutex::default(),
        });
        realm.recover().await?;
        dispatch::start(realm.clone());
        Ok(Self(realm))
    }

    /// Returns the server's public key, whose fingerprint players are shown.
    pub fn public_key(&self) -> PublicKey {
        self.0.key.public()
    }

    /// Serves one client.
    pub fn admit(&self, stream: impl AsyncRead + AsyncWrite + Send + 'static, peer: Peer) {
        connection::serve(self.0.clone(), stream, peer);
    }

    /// Accepts connections and answers discovery requests, until this future is dropped.
    pub async fn listen(&self, doorway: Doorway) {
        let beacon = || {
            let players = self.0.commons.lock().population().try_into().unwrap_or(u16::MAX);
            Beacon { name: self.0.settings.name.clone(), players }
        };
        let admit = async {
            loop {
                // While every reject slot is taken, leave new connections in the kernel's backlog.
                drop(self.0.rebuffs.acquire().await);
                let (stream, peer) = doorway.accept().await;
                self.admit(stream, Peer::Remote(peer));
            }
        };
        tokio::join!(admit, doorway.answer_seekers(beacon));
    }

    /// Shuts down: notifies the players, refunds the queues, refunds or suspends the runs, and unlocks the data folder.
    pub async fn stop(self) {
        self.stop_play().await;
        self.close().await;
    }

    /// Ends all connections and instances, and refunds the queues. This is the first half of [`Self::stop`], and
    /// nothing changes the world after it.
    async fn stop_play(&self) {
        self.0.stopping.send_replace(true);
        self.0.stopping.closed().await;
        if let Err(error) = self.0.store.call(queues::call_off).await {
            tracing::error!("{error}; the queues will be refunded at the next start");
        }
    }

    async fn close(self) {
        self.0.store.close().await;
    }
}
