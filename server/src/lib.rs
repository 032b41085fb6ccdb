//! The Blackthorn server, as a library so that the client can also run it offline.
//!
//! It opens no socket and reads no date by itself: it is handed a [`Database`], [`Entropy`], and streams or a [`Doorway`].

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

/// Everything that a server is handed.
pub struct Parts {
    pub content: Arc<Content>,
    pub database: Database,
    pub writer: Writer,
    /// The runtime that steps the worlds. With threads of its own, no crowd of connections can make a tick late.
    pub worlds: Handle,
    pub entropy: Entropy,
    pub settings: Settings,
    /// Whether this is the offline world. Its runs can be paused, and are resumed instead of refunded.
    pub offline: bool,
}

pub struct Server(Arc<Realm>);

impl Server {
    /// Starts on the current tokio runtime, once the runs that the last process left open are dealt with.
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

    /// What players are shown the fingerprint of.
    pub fn public_key(&self) -> PublicKey {
        self.0.key.public()
    }

    /// Serves one client.
    pub fn admit(&self, stream: impl AsyncRead + AsyncWrite + Send + 'static, peer: Peer) {
        connection::serve(self.0.clone(), stream, peer);
    }

    /// Admits everyone who connects and answers everyone who looks, until this future is dropped.
    pub async fn listen(&self, doorway: Doorway) {
        let beacon = || {
            let players = self.0.commons.lock().population().try_into().unwrap_or(u16::MAX);
            Beacon { name: self.0.settings.name.clone(), players }
        };
        let admit = async {
            loop {
                // Until there is room to turn one more away, the kernel holds them.
                drop(self.0.rebuffs.acquire().await);
                let (stream, peer) = doorway.accept().await;
                self.admit(stream, Peer::Remote(peer));
            }
        };
        tokio::join!(admit, doorway.answer_seekers(beacon));
    }

    /// Tells the players, refunds the queues, refunds or suspends the runs, and frees the data folder.
    pub async fn stop(self) {
        self.stop_play().await;
        self.close().await;
    }

    /// The first half of [`Self::stop`]. After it nothing changes the world.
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
