//! The task that serves one client connection: socket I/O, heartbeats, timeouts, rate limiting, backpressure and
//! closing.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use protocol::{ClientMessage, LinkError, LinkEvent, RejectReason, SecretKey, ServerLink, ServerMessage};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadHalf, WriteHalf};
use tokio::time::MissedTickBehavior;

use super::peer::Peer;
use crate::limits::address::ConnectionPermit;
use crate::limits::rate::{Quota, RateLimiter};
use crate::modes::registry::Modes;
use crate::runtime::metrics::{self, Limit};
use crate::runtime::shutdown::ShutdownGuard;
use crate::runtime::state::ServerState;
use crate::session::Session;
use crate::session::disconnect::Disconnect;
use crate::updates;

/// The maximum number of rejected connections that are being sent their reason at once.
pub(crate) const MAX_CONCURRENT_REJECTS: usize = 128;
/// The interval between heartbeats. Timeouts count the heartbeats that actually ran, so a suspended server disconnects
/// nobody when it resumes.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);
const HANDSHAKE_TIMEOUT_SECS: u8 = 5;
/// Reading stops while this many bytes are waiting to be sent. A client that never reads therefore times out.
const BACKPRESSURE_BYTES: usize = 16 * 1024;
/// The maximum number of further bytes, such as chat, that may be queued for sending once backpressure applies.
/// Exceeding it closes the connection.
const MAX_BACKLOG_GROWTH_BYTES: usize = 192 * 1024;
/// The message rate limit's burst, in seconds' worth of messages. Such a burst follows a network stall.
const BURST_SECS: u32 = 6;
/// The rate-limit cost of an expensive message: any but a heartbeat, an input or a command, which cost 1. Most
/// expensive messages make work for the store or for other players.
const EXPENSIVE_MESSAGE_COST: u32 = 10;
/// The time allowed for sending the final message.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(200);
/// The maximum number of bytes that are read and discarded while closing.
const LINGER_BYTES: u64 = 1024;
const READ_BUFFER_BYTES: usize = 256;

enum CloseReason {
    Disconnect(Disconnect),
    Reject(RejectReason),
    /// The connection has failed, so no final message is sent.
    Broken(String),
}

impl From<Disconnect> for CloseReason {
    fn from(disconnect: Disconnect) -> Self {
        Self::Disconnect(disconnect)
    }
}

/// Converts an error in sending. An error in receiving is the client's fault, and goes through `close_reason` instead.
impl From<LinkError> for CloseReason {
    fn from(error: LinkError) -> Self {
        Self::Broken(error.to_string())
    }
}

impl From<std::io::Error> for CloseReason {
    fn from(error: std::io::Error) -> Self {
        Self::Broken(error.to_string())
    }
}

/// A byte stream and the protocol link (framing and encryption) that runs over it.
struct Transport<S> {
    reader: ReadHalf<S>,
    writer: WriteHalf<S>,
    link: ServerLink,
}

struct Connection<S> {
    server: Arc<ServerState>,
    modes: Arc<Modes>,
    peer: Peer,
    transport: Transport<S>,
    permit: Arc<ConnectionPermit>,
    session: Option<Session>,
    message_limiter: RateLimiter,
    silent_secs: u8,
    /// The bytes that have been queued for sending since backpressure began, or 0 if it does not apply.
    backlog_growth: usize,
}

/// Spawns the task for a new connection, or a short task that rejects it if it exceeds a limit.
pub(crate) fn serve(
    server: Arc<ServerState>,
    modes: Arc<Modes>,
    stream: impl AsyncRead + AsyncWrite + Send + 'static,
    peer: Peer,
) {
    let (reader, writer) = tokio::io::split(stream);
    let transport = Transport { reader, writer, link: ServerLink::accept(server.key.clone()) };
    let address = if let Peer::Remote(address) = peer { Some(address.ip()) } else { None };
    let permit = match server.address_limiter.try_admit(address) {
        Ok(permit) => Arc::new(permit),
        Err(reason) => return reject(&server, transport, peer, reason),
    };
    let shutdown = server.shutdown.guard();
    let mut connection = Connection {
        server,
        modes,
        peer,
        transport,
        permit,
        session: None,
        message_limiter: RateLimiter::default(),
        silent_secs: 0,
        backlog_growth: 0,
    };
    tokio::spawn(async move {
        let Err(mut close_reason) = connection.run(&shutdown).await;
        if let Some(requests) = connection.transport.link.download_requests().map(Vec::from) {
            // Boxed, so that a player's connection does not carry its state.
            close_reason = Box::pin(connection.serve_downloads(&requests, &shutdown)).await;
        }
        let cause = connection.transport.queue_close(close_reason);
        // Anyone can connect, so only players are logged at the info level.
        match connection.session.take().and_then(|session| session.character_name()) {
            Some(name) => tracing::info!("{name} left from {peer}: {cause}"),
            None => tracing::debug!("{peer} left: {cause}"),
        }
        connection.transport.close(true).await;
    });
}

/// Spawns the task that sends a rejected connection its reason, and closes it.
fn reject<S: AsyncRead + AsyncWrite + Send + 'static>(
    server: &ServerState,
    mut transport: Transport<S>,
    peer: Peer,
    reason: RejectReason,
) {
    let reject_slot = server.reject_slots.clone().try_acquire_owned();
    // Once half the slots are taken, as in a flood, close straight after the write so that the slot is freed sooner.
    let can_linger = server.reject_slots.available_permits() > MAX_CONCURRENT_REJECTS / 2;
    tokio::spawn(async move {
        let cause = transport.queue_close(CloseReason::Reject(reason));
        tracing::debug!("{peer} is rejected: {cause}");
        transport.close(can_linger).await;
        drop(reject_slot);
    });
}

impl<S: AsyncRead + AsyncWrite> Transport<S> {
    /// Queues the final message, and returns the cause for the log.
    fn queue_close(&mut self, close_reason: CloseReason) -> String {
        match close_reason {
            CloseReason::Broken(cause) => cause,
            CloseReason::Reject(reason) => {
                if reason != RejectReason::NoUpdate {
                    metrics::limit_exceeded(reason.into());
                }
                self.link.reject(reason);
                reason.to_string()
            }
            CloseReason::Disconnect(disconnect) => {
                let reason = disconnect.to_string();
                let goodbye = ServerMessage::Goodbye { reason: reason.clone(), reconnect: disconnect.can_retry() };
                // This fails before the handshake is complete, when no message can be sent.
                let _ = self.link.send(&goodbye);
                reason
            }
        }
    }

    /// Flushes and closes the stream. A client of the wrong version gets the server's greeting from this flush, so that
    /// it can report both versions.
    ///
    /// With `can_linger`, it then reads and discards a little more, because dropping a socket with unread bytes resets
    /// the connection and might lose the final message.
    async fn close(&mut self, can_linger: bool) {
        let shutdown = async {
            self.writer.write_all(self.link.outgoing()).await?;
            self.writer.shutdown().await?;
            (&mut self.reader).take(if can_linger { LINGER_BYTES } else { 0 }).read_to_end(&mut Vec::new()).await
        };
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, shutdown).await;
    }
}

impl<S: AsyncRead + AsyncWrite> Connection<S> {
    async fn run(&mut self, shutdown: &ShutdownGuard) -> Result<Infallible, CloseReason> {
        let mut heartbeats = tokio::time::interval(HEARTBEAT_INTERVAL);
        heartbeats.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let mut stop = pin!(shutdown.wait_until_begun());
        let mut bytes = [0; READ_BUFFER_BYTES];
        loop {
            let Transport { reader, writer, link } = &mut self.transport;
            // `select!` cancels the branches that lose, so it only waits. Messages are handled after it, where a
            // request cannot be cancelled half done.
            //
            // The branches are polled in order, busiest first, so a client that always has bytes to read could starve
            // the later ones. With cheap messages, it would soon exceed the rate limit and be disconnected. With
            // expensive ones, `process_incoming` checks for shutdown, a takeover and mail before each.
            let mut was_woken = false;
            tokio::select! {
                biased;
                written = writer.write(link.outgoing()), if !link.outgoing().is_empty() => link.mark_sent(written?),
                read = reader.read(&mut bytes), if link.outgoing().len() < BACKPRESSURE_BYTES => match read? {
                    0 => return Err(CloseReason::Broken("the client closed the connection".into())),
                    count => link.receive(&bytes[..count]),
                },
                () = self.permit.idle_timer.wakeup.notified() => was_woken = true,
                _ = heartbeats.tick() => self.on_heartbeat()?,
                () = &mut stop => return Err(Disconnect::Stopping.into()),
            }
            if self.permit.idle_timer.is_evicted() {
                metrics::limit_exceeded(Limit::Idle);
                return Err(Disconnect::Evicted.into());
            }
            self.process_incoming().await?;
            if let Some(session) = &mut self.session {
                if was_woken {
                    session.poll_events().await?;
                }
                session.send_world_update(self.transport.link.outgoing().is_empty()).await?;
            }
            self.flush_outbox()?;
        }
    }

    /// Serves a client that has asked for the update instead of a game. `requests` holds what it has already sent.
    async fn serve_downloads(&mut self, requests: &[u8], shutdown: &ShutdownGuard) -> CloseReason {
        let Transport { reader, writer, link } = &mut self.transport;
        let serve = async {
            writer.write_all(link.outgoing()).await?;
            link.mark_sent(link.outgoing().len());
            updates::serve_downloads(&self.server.updates, &self.permit, requests.chain(reader), writer).await
        };
        tokio::select! {
            served = serve => served.map_or_else(CloseReason::from, CloseReason::Reject),
            () = shutdown.wait_until_begun() => CloseReason::Broken("the server is stopping".into()),
        }
    }

    fn on_heartbeat(&mut self) -> Result<(), CloseReason> {
        self.silent_secs += 1;
        match &self.session {
            None if self.silent_secs > HANDSHAKE_TIMEOUT_SECS => {
                Err(CloseReason::Reject(RejectReason::HandshakeTimeout))
            }
            None => Ok(()),
            Some(session) if self.silent_secs > session.timeout_secs() => {
                Err(CloseReason::Broken("the client timed out".into()))
            }
            Some(session) => {
                session.update_eviction_class();
                Ok(self.transport.link.send(&ServerMessage::Heartbeat)?)
            }
        }
    }

    /// Handles the received messages, until none is left or backpressure applies.
    async fn process_incoming(&mut self) -> Result<(), CloseReason> {
        while self.transport.link.outgoing().len() < BACKPRESSURE_BYTES
            && let Some(event) = self.transport.link.poll().map_err(close_reason)?
        {
            self.silent_secs = 0;
            match event {
                LinkEvent::Message(message) => {
                    let is_expensive = !matches!(
                        message,
                        ClientMessage::Heartbeat | ClientMessage::Input(_) | ClientMessage::Command(_)
                    );
                    self.rate_limit(if is_expensive { EXPENSIVE_MESSAGE_COST } else { 1 })?;
                    let Some(session) = &mut self.session else { continue };
                    if is_expensive {
                        session.poll_events().await?;
                    }
                    session.handle_message(message).await?;
                }
                LinkEvent::Authenticated(device) if self.peer != Peer::Local && device == SecretKey::LOCAL.public() => {
                    return Err(Disconnect::LocalKeyFromNetwork.into());
                }
                LinkEvent::Authenticated(device) => {
                    let session =
                        Session::start(self.server.clone(), self.modes.clone(), self.peer, self.permit.clone(), device);
                    self.session = Some(session.await?);
                }
            }
            self.flush_outbox()?;
        }
        Ok(())
    }

    fn rate_limit(&mut self, cost: u32) -> Result<(), Disconnect> {
        let per_second = self.server.settings.limits.messages_a_second;
        let quota = Quota { burst: per_second * BURST_SECS, interval: Duration::from_secs(1) / per_second };
        if self.peer == Peer::Local || self.message_limiter.try_acquire(quota, cost) {
            return Ok(());
        }
        metrics::limit_exceeded(Limit::Messages);
        Err(Disconnect::TooManyMessages)
    }

    /// Moves the session's outgoing messages to the link. Fails if the client has stopped reading.
    fn flush_outbox(&mut self) -> Result<(), CloseReason> {
        let link = &mut self.transport.link;
        let backlog = link.outgoing().len();
        for message in self.session.iter_mut().flat_map(|session| session.outbox.drain(..)) {
            link.send(&message).map_err(Disconnect::SendFailed)?;
        }
        self.backlog_growth =
            if backlog < BACKPRESSURE_BYTES { 0 } else { self.backlog_growth + link.outgoing().len() - backlog };
        if self.backlog_growth > MAX_BACKLOG_GROWTH_BYTES {
            Err(CloseReason::Broken("the client stopped reading".into()))
        } else {
            Ok(())
        }
    }
}

fn close_reason(error: LinkError) -> CloseReason {
    match error {
        LinkError::TooLong(_) => CloseReason::Reject(RejectReason::TooLong),
        LinkError::Version { .. } => CloseReason::Broken(error.to_string()),
        _ => CloseReason::Reject(RejectReason::Malformed),
    }
}
