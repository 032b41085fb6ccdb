//! Hosts the offline world: the real server on a thread, reached through a socket pair so that it needs no network.
//! Hosting for friends is the same server with a listener on the local network.

use std::net::SocketAddr;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result};
use server::os::memory::release_start_up_pages;
use server::{Listener, OpenOutcome, Peer, Server};
use tokio::sync::oneshot;

use super::world::{OfflineWorld, block_on};
use crate::net::discovery::DiscoveryReceiver;
use crate::net::transport::{Network, OpenedStream, PendingConnection, ServerTarget, Stream};
use crate::platform::tcp::Connector;
use crate::platform::{entropy, lan};

/// The real `Network`: connects over TCP, or starts the in-process server.
pub struct NativeNetwork {
    world: OfflineWorld,
    /// The address that hosting listens on and discovery queries.
    lan: SocketAddr,
    server_thread: Option<ServerThread>,
    connector: Option<Connector>,
}

impl NativeNetwork {
    pub fn new(world: OfflineWorld, lan: SocketAddr) -> Self {
        Self { world, lan, server_thread: None, connector: None }
    }
}

impl Network for NativeNetwork {
    fn connect(&mut self, target: &ServerTarget) -> PendingConnection {
        self.server_thread = None;
        let ServerTarget::Server(address) = target else {
            let (sender, pending) = mpsc::channel();
            self.server_thread = Some(ServerThread::start(
                self.world.clone(),
                (*target == ServerTarget::Host).then_some(self.lan),
                sender,
            ));
            return pending;
        };
        self.connector.take_if(|connector| connector.address != *address);
        self.connector.get_or_insert_with(|| Connector::new(address.clone())).connect()
    }

    fn discover(&mut self) -> DiscoveryReceiver {
        lan::search_udp(self.lan)
    }

    fn seed_contribution(&mut self) -> Option<[u8; 32]> {
        entropy::secret().ok()
    }

    fn disconnect(&mut self) {
        self.server_thread = None;
        self.connector = None;
    }
}

/// The in-process server's thread. Dropping it stops the server, and blocks until the world is saved.
struct ServerThread {
    /// Dropping this tells the server to stop.
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl ServerThread {
    fn start(
        world: OfflineWorld,
        lan: Option<SocketAddr>,
        result_sender: Sender<Result<OpenedStream, String>>,
    ) -> Self {
        let (stop, stopped) = oneshot::channel();
        let thread = thread::spawn(move || {
            if let Err(error) = block_on(serve(&world, lan, &result_sender, stopped)) {
                // The send below fails harmlessly if the player has already cancelled.
                let failed = if lan.is_some() { "hosted" } else { "opened" };
                let _ = result_sender.send(Err(format!("The offline world cannot be {failed}: {error:#}.")));
            }
        });
        Self { stop: Some(stop), thread: Some(thread) }
    }
}

impl Drop for ServerThread {
    fn drop(&mut self) {
        self.stop = None;
        if let Some(thread) = self.thread.take() {
            // A panic on that thread has already been logged, and has ended the session.
            let _ = thread.join();
        }
    }
}

/// Wraps a stream to the offline world, with any notice of repair or data loss from opening its database.
pub fn offline_stream(stream: impl Stream + 'static, outcome: OpenOutcome) -> OpenedStream {
    match outcome {
        OpenOutcome::Existing | OpenOutcome::New => OpenedStream::new(stream),
        OpenOutcome::Repaired => {
            let notice = "The offline world was damaged, and is back from its backup. Nothing was lost.";
            OpenedStream { notice: Some(notice.into()), ..OpenedStream::new(stream) }
        }
        OpenOutcome::ProgressLost(losses) => OpenedStream { data_losses: losses, ..OpenedStream::new(stream) },
    }
}

async fn serve(
    world: &OfflineWorld,
    lan: Option<SocketAddr>,
    result_sender: &Sender<Result<OpenedStream, String>>,
    stopped: oneshot::Receiver<()>,
) -> Result<()> {
    let listener = match lan {
        Some(lan) => Some(Listener::bind(lan).await.with_context(|| format!("cannot listen on {lan}"))?),
        None => None,
    };
    let hosted_at = listener.as_ref().and_then(|it| it.address().and_then(lan::own_address).ok()).map(Into::into);
    let deps = world.open(lan.is_none())?;
    let opening = deps.database.open_outcome().clone();
    let (client_end, server_end) = UnixStream::pair()?;
    client_end.set_nonblocking(true).and(server_end.set_nonblocking(true))?;
    let server_end = tokio::net::UnixStream::from_std(server_end)?;
    let server = Server::start(deps).await?;
    release_start_up_pages();
    server.serve_connection(server_end, Peer::Local);
    if result_sender.send(Ok(OpenedStream { hosted_at, ..offline_stream(client_end, opening) })).is_ok() {
        match listener {
            Some(listener) => tokio::select! {
                _ = stopped => {}
                () = server.listen(listener) => {}
            },
            None => _ = stopped.await,
        }
    }
    server.stop().await;
    Ok(())
}
