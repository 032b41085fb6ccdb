//! The Blackthorn server, as a library so that the client can also run it offline.
//!
//! It opens no socket and reads no date by itself: it is handed a [`Database`], [`Entropy`] and streams.

mod claims;
mod clock;
mod connection;
pub mod flags;
mod instance;
mod journal;
mod port;
mod realm;
mod session;
mod store;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use game::content::Content;
use protocol::PublicKey;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;

pub use crate::clock::{Calendar, Entropy, system_calendar};
use crate::realm::Realm;
use crate::store::Store;
pub use crate::store::{Database, Medium, Writer};

/// Everything that a server is handed.
pub struct Parts {
    pub content: Arc<Content>,
    pub database: Database,
    pub writer: Writer,
    pub entropy: Entropy,
    /// Whether this is the offline world. Its runs can be paused, and are resumed instead of refunded.
    pub offline: bool,
}

pub struct Server(Arc<Realm>);

impl Server {
    /// Starts on the current tokio runtime, once the runs that the last process left open are dealt with.
    pub async fn start(Parts { content, database, writer, entropy, offline }: Parts) -> anyhow::Result<Self> {
        let realm = Realm {
            key: database.key().clone(),
            store: Store::start(database, content.clone(), writer)?,
            content,
            entropy,
            claims: claims::Claims::default(),
            stopping: tokio::sync::watch::Sender::new(false),
            local: offline,
            doors: std::sync::Mutex::default(),
        };
        realm.recover().await?;
        Ok(Self(Arc::new(realm)))
    }

    /// What players are shown the fingerprint of.
    pub fn public_key(&self) -> PublicKey {
        self.0.key.public()
    }

    /// Serves one client. `peer` names it in the log.
    pub fn admit(&self, stream: impl AsyncRead + AsyncWrite + Send + 'static, peer: String) {
        connection::serve(self.0.clone(), stream, peer);
    }

    /// Admits everyone who connects, until this future is dropped.
    pub async fn listen(&self, listener: TcpListener) {
        loop {
            match listener.accept().await.and_then(|(stream, peer)| stream.set_nodelay(true).map(|()| (stream, peer))) {
                Ok((stream, peer)) => self.admit(stream, peer.to_string()),
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    // Most likely out of files, which trying at once will not mend.
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }

    /// Tells the players, refunds or suspends the runs, and frees the data folder.
    pub async fn stop(self) {
        self.0.stopping.send_replace(true);
        self.0.stopping.closed().await;
        self.0.store.close().await;
    }
}
