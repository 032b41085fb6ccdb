//! The task that serves one client connection: its session's messages, heartbeats, timeouts and closing.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use protocol::{LinkEvent, RejectReason, SecretKey, ServerMessage};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::MissedTickBehavior;

use super::close_reason::CloseReason;
use super::peer::Peer;
use super::stream::Stream;
use super::transport::{Transport, is_expensive};
use crate::limits::address::ConnectionPermit;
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
/// No heartbeat is sent this soon after a view. It is longer than any mode's interval between views.
const VIEW_GRACE: Duration = Duration::from_millis(120);
const HANDSHAKE_TIMEOUT_SECS: u8 = 5;

struct Connection {
    server: Arc<ServerState>,
    modes: Arc<Modes>,
    peer: Peer,
    permit: Arc<ConnectionPermit>,
    session: Option<Session>,
}

/// What has ended the task's wait.
enum Wake {
    Transferred,
    /// The session, the instance or the connection limits have something for the task.
    Notified,
    Heartbeat,
}

/// Spawns the task for a new connection, or a short task that rejects it if it exceeds a limit.
pub(crate) fn serve(server: Arc<ServerState>, modes: Arc<Modes>, stream: Stream, peer: Peer) {
    let address = if let Peer::Remote(address) = peer { Some(address.ip()) } else { None };
    let transport =
        Transport::new(stream, server.key.clone(), address.map(|_| server.settings.limits.messages_a_second));
    let permit = match server.address_limiter.try_admit(address) {
        Ok(permit) => Arc::new(permit),
        Err(reason) => return reject(&server, transport, peer, reason),
    };
    let shutdown = server.shutdown.guard();
    let mut connection = Connection { server, modes, peer, permit, session: None };
    tokio::spawn(async move {
        let (mut transport, mut close_reason) = connection.run(transport, &shutdown).await;
        if let Some(requests) = transport.link.download_requests().map(Vec::from) {
            // Boxed, so that a player's connection does not carry its state.
            close_reason = Box::pin(connection.serve_downloads(&mut transport, &requests, &shutdown)).await;
        }
        let cause = transport.queue_close(close_reason);
        // Anyone can connect, so only players are logged at the info level.
        match connection.session.take().and_then(|session| session.character_name()) {
            Some(name) => tracing::info!("{name} left from {peer}: {cause}"),
            None => tracing::debug!("{peer} left: {cause}"),
        }
        transport.close(true).await;
    });
}

/// Spawns the task that sends a rejected connection its reason, and closes it.
fn reject(server: &ServerState, mut transport: Box<Transport>, peer: Peer, reason: RejectReason) {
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

impl Connection {
    async fn run(&mut self, mut transport: Box<Transport>, shutdown: &ShutdownGuard) -> (Box<Transport>, CloseReason) {
        let mut heartbeats = tokio::time::interval(HEARTBEAT_INTERVAL);
        heartbeats.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let wakeup = self.permit.idle_timer.wakeup.clone();
        let mut stop = pin!(shutdown.wait_until_begun());
        loop {
            // `select!` cancels the branches that lose, so it only waits. Messages are handled after it, where a
            // request cannot be cancelled half done.
            let signal = async {
                tokio::select! {
                    biased;
                    () = wakeup.notified() => Ok(Wake::Notified),
                    _ = heartbeats.tick() => Ok(Wake::Heartbeat),
                    () = &mut stop => Err(CloseReason::from(Disconnect::Stopping)),
                }
            };
            let wake;
            match self.session.as_ref().and_then(Session::instance).filter(|instance| instance.wants_transport()) {
                Some(instance) => match transport.write_now() {
                    Ok(()) => (transport, wake) = instance.lend_transport(transport, signal).await,
                    Err(reason) => wake = Err(reason),
                },
                // A client that always has bytes to read could starve `signal`. With cheap messages, it would soon
                // exceed the rate limit and be disconnected. With expensive ones, `process_incoming` checks for
                // shutdown, a takeover and mail before each.
                None => tokio::select! {
                    biased;
                    transferred = transport.transfer() => wake = transferred.map(|()| Wake::Transferred),
                    signalled = signal => wake = signalled,
                },
            }
            // Boxed, so that an idle connection does not carry the state of its largest request.
            if let Err(reason) = Box::pin(self.handle_wake(wake, &mut transport)).await {
                return (transport, reason);
            }
        }
    }

    async fn handle_wake(
        &mut self,
        wake: Result<Wake, CloseReason>,
        transport: &mut Transport,
    ) -> Result<(), CloseReason> {
        let wake = wake?;
        if let Wake::Heartbeat = wake {
            // An instance that has stalled reads nothing, which is not the client's silence.
            if transport.silent_secs > 0 && !transport.has_deferred() {
                transport.read_now()?;
                self.process_incoming(transport).await?;
            }
            self.on_heartbeat(transport)?;
        }
        if self.permit.idle_timer.is_evicted() {
            metrics::limit_exceeded(Limit::Idle);
            return Err(Disconnect::Evicted.into());
        }
        self.process_incoming(transport).await?;
        if let Some(session) = &mut self.session {
            if let Wake::Notified = wake {
                session.poll_events().await?;
            }
            session.follow_instance().await?;
            transport.send(std::mem::take(&mut session.outbox))?;
        }
        Ok(())
    }

    /// Serves a client that has asked for the update instead of a game. `requests` holds what it has already sent.
    async fn serve_downloads(
        &self,
        Transport { stream, link, .. }: &mut Transport,
        requests: &[u8],
        shutdown: &ShutdownGuard,
    ) -> CloseReason {
        let serve = async {
            stream.write_all(link.outgoing()).await?;
            link.mark_sent(link.outgoing().len());
            let (reader, writer) = tokio::io::split(stream);
            updates::serve_downloads(&self.server.updates, &self.permit, requests.chain(reader), writer).await
        };
        tokio::select! {
            served = serve => served.map_or_else(CloseReason::from, CloseReason::Reject),
            () = shutdown.wait_until_begun() => CloseReason::Broken("the server is stopping".into()),
        }
    }

    fn on_heartbeat(&self, transport: &mut Transport) -> Result<(), CloseReason> {
        transport.silent_secs += 1;
        let Some(session) = &self.session else {
            let is_late = transport.silent_secs > HANDSHAKE_TIMEOUT_SECS;
            return if is_late { Err(CloseReason::Reject(RejectReason::HandshakeTimeout)) } else { Ok(()) };
        };
        if transport.silent_secs > session.timeout_secs() {
            return Err(CloseReason::Broken("the client timed out".into()));
        }
        session.update_eviction_class();
        if std::mem::take(&mut transport.has_played) {
            self.permit.idle_timer.record_activity();
        }
        if transport.last_view_at.is_none_or(|sent_at| sent_at.elapsed() > VIEW_GRACE) {
            transport.send([ServerMessage::Heartbeat])?;
        }
        Ok(())
    }

    /// Handles the received messages, until none is left or backpressure applies.
    async fn process_incoming(&mut self, transport: &mut Transport) -> Result<(), CloseReason> {
        while let Some(event) = transport.next_event()? {
            match (event, &mut self.session) {
                (LinkEvent::Message(_), None) => {}
                (LinkEvent::Message(message), Some(session)) => {
                    if is_expensive(&message) {
                        session.poll_events().await?;
                    }
                    session.handle_message(message).await?;
                }
                (LinkEvent::Authenticated(device), _) => {
                    if self.peer != Peer::Local && device == SecretKey::LOCAL.public() {
                        return Err(Disconnect::LocalKeyFromNetwork.into());
                    }
                    let session =
                        Session::start(self.server.clone(), self.modes.clone(), self.peer, self.permit.clone(), device);
                    self.session = Some(session.await?);
                }
            }
            transport.send(self.session.iter_mut().flat_map(|session| std::mem::take(&mut session.outbox)))?;
        }
        Ok(())
    }
}
