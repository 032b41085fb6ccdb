//! `Client`: a game client without I/O or a clock, shared by the game, the load test and the test harnesses.

use std::time::Duration;

use crate::message::{ClientMessage, Input, Request, RequestId, ServerMessage};
use crate::net::key::{PublicKey, SecretKey};
use crate::net::link::error::LinkError;
use crate::net::link::{ClientLink, LinkEvent};
use crate::snapshot::prediction::Predictor;
use crate::snapshot::replica::Replica;
use crate::world::controls::Controls;
use crate::world::geometry::Point;

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(1);

/// An event returned by [`Client::poll`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(clippy::large_enum_variant, reason = "boxing a message would allocate on every frame")]
pub enum ClientEvent {
    /// The server has proved that it holds this key. The device's own key stays secret until [`Client::trust_server`].
    ServerKey(PublicKey),
    /// A snapshot has been applied to [`Client::replica`], and [`Client::predictor`] has been reconciled with it.
    Snapshot {
        /// How far reconciliation moved the predicted hero. Zero in a new zone.
        correction: Point,
    },
    /// The pending request has been answered.
    Answer {
        /// The request, as given to [`Client::request`].
        request: Request,
        /// Whether it was committed, or the reason why it was refused.
        result: Result<(), String>,
    },
    /// Any other message, including heartbeats and the answers to requests that are not pending.
    Message(ServerMessage),
}

/// The reason why a [`Client`] has disconnected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ClientError {
    /// The server has been silent for longer than [`Client::set_silence_timeout`] allows.
    #[error("the server does not answer")]
    TimedOut,
    /// The link has failed, or a snapshot could not be applied.
    #[error(transparent)]
    Link(#[from] LinkError),
}

/// A client of one server, over any number of consecutive connections. It takes bytes and elapsed time, and gives bytes
/// and events; the caller owns the socket and the clock, and decides when to reconnect.
///
/// ```no_run
/// use std::io::{Read, Write};
/// use std::time::Instant;
///
/// use blackthorn_protocol::{Client, ClientEvent, ClientMessage, Controls, SecretKey, ServerMessage};
///
/// let mut socket = std::net::TcpStream::connect("localhost:7420")?;
/// let mut client = Client::default();
/// client.connect(SecretKey([7; 32]));
/// loop {
///     socket.write_all(client.outgoing())?;
///     client.mark_sent(client.outgoing().len());
///
///     let mut bytes = [0; 2048];
///     let read_start = Instant::now();
///     let count @ 1.. = socket.read(&mut bytes)? else { break };
///     client.advance(read_start.elapsed());
///     client.receive(&bytes[..count]);
///
///     while let Some(event) = client.poll()? {
///         match event {
///             ClientEvent::ServerKey(_) => client.trust_server(),
///             ClientEvent::Message(ServerMessage::CharacterList(list)) => {
///                 client.send(&ClientMessage::Play { character: list.characters[0].id, resuming: false });
///             }
///             ClientEvent::Snapshot { .. } => _ = client.send_input(Controls::EAST, client.replica().tick()),
///             _ => {}
///         }
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Client {
    connection: Option<Connection>,
    silence_timeout: Option<Duration>,
    replica: Replica,
    predictor: Predictor,
    pending_request: Option<(RequestId, Request)>,
}

/// The state that lasts for one connection.
struct Connection {
    link: ClientLink,
    /// The first error outside [`Client::poll`]. It is reported after the messages already received, since one of them
    /// may explain it.
    deferred_error: Option<LinkError>,
    since_received: Duration,
    since_sent: Duration,
    /// Whether the character list has arrived, after which the server accepts requests.
    has_character_list: bool,
    has_snapshot: bool,
    has_sent_pending_request: bool,
    /// Whether a snapshot has arrived since the last profile, which comes with each change of phase.
    is_replica_current: bool,
    /// The previous input, unless it was left out.
    last_sent_input: Option<Input>,
}

impl Connection {
    fn send(&mut self, message: &ClientMessage) {
        self.since_sent = Duration::ZERO;
        if self.link.is_open()
            && let Err(error) = self.link.send(message)
        {
            self.deferred_error.get_or_insert(error);
        }
    }
}

/// The connection's lifecycle, bytes and clock.
impl Client {
    /// Starts a connection as the device that holds `key`, in place of any earlier one.
    pub fn connect(&mut self, key: SecretKey) {
        self.connection = Some(Connection {
            link: ClientLink::connect(key),
            deferred_error: None,
            since_received: Duration::ZERO,
            since_sent: Duration::ZERO,
            has_character_list: false,
            has_snapshot: false,
            has_sent_pending_request: false,
            is_replica_current: false,
            last_sent_input: None,
        });
    }

    /// Drops the connection and its unsent bytes. The replica and the pending request are kept.
    pub fn disconnect(&mut self) {
        self.connection = None;
    }

    /// Accepts the key of a [`ClientEvent::ServerKey`], and completes the handshake.
    pub fn trust_server(&mut self) {
        if let Some(connection) = &mut self.connection
            && let Err(error) = connection.link.trust()
        {
            connection.deferred_error.get_or_insert(error);
        }
    }

    /// Returns whether the handshake is complete, so that messages can be sent.
    pub fn is_open(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| connection.link.is_open())
    }

    /// Buffers bytes read from the socket.
    pub fn receive(&mut self, bytes: &[u8]) {
        if let Some(connection) = &mut self.connection {
            connection.since_received = Duration::ZERO;
            connection.link.receive(bytes);
        }
    }

    /// Returns the bytes that are waiting to be written to the socket.
    pub fn outgoing(&self) -> &[u8] {
        self.connection.as_ref().map_or(&[], |connection| connection.link.outgoing())
    }

    /// Removes the first `count` outgoing bytes, after the socket has accepted them.
    pub fn mark_sent(&mut self, count: usize) {
        if let Some(connection) = &mut self.connection {
            connection.link.mark_sent(count);
        }
    }

    /// Sets how long the server may be silent before [`ClientError::TimedOut`]. The default, `None`, is for ever.
    pub fn set_silence_timeout(&mut self, timeout: Option<Duration>) {
        self.silence_timeout = timeout;
    }

    /// Advances the client's clock, and queues a heartbeat if nothing has been sent for a second. Call it before
    /// [`Client::receive`], which restarts the silence timeout. Otherwise the time spent waiting for those bytes would
    /// count towards the next timeout.
    pub fn advance(&mut self, elapsed: Duration) {
        let Some(connection) = &mut self.connection else { return };
        connection.since_received = connection.since_received.saturating_add(elapsed);
        connection.since_sent = connection.since_sent.saturating_add(elapsed);
        if connection.since_sent >= HEARTBEAT_INTERVAL {
            connection.send(&ClientMessage::Heartbeat);
        }
    }
}

/// Messages, requests and events.
impl Client {
    /// Queues any message, whether or not the server allows it now. Drops it unless the client [is open](Self::is_open).
    pub fn send(&mut self, message: &ClientMessage) {
        if let Some(connection) = &mut self.connection {
            connection.send(message);
        }
    }

    /// Sends a request, or drops it if another is pending. `id` must be unique among this device's requests.
    ///
    /// The request stays pending until its [`ClientEvent::Answer`], and is resent on each new connection. The resend
    /// happens in the [`Client::poll`] after the one that returns the character list, so that the caller can send
    /// [`ClientMessage::Play`] first.
    pub fn request(&mut self, id: RequestId, request: Request) {
        if self.pending_request.is_none() {
            self.pending_request = Some((id, request));
            self.send_pending_request();
        }
    }

    /// Returns whether a request is waiting for its answer.
    pub fn has_pending_request(&self) -> bool {
        self.pending_request.is_some()
    }

    /// Returns the next event, after queueing the pending request if that is due. Call it until it returns `None`. An
    /// error disconnects the client.
    pub fn poll(&mut self) -> Result<Option<ClientEvent>, ClientError> {
        self.send_pending_request();
        self.next_event().inspect_err(|_| self.disconnect())
    }

    fn send_pending_request(&mut self) {
        if let Some((id, request)) = &self.pending_request
            && let Some(connection) = &mut self.connection
            && connection.has_character_list
            && !connection.has_sent_pending_request
        {
            connection.has_sent_pending_request = true;
            connection.send(&ClientMessage::Request(*id, request.clone()));
        }
    }

    fn next_event(&mut self) -> Result<Option<ClientEvent>, ClientError> {
        let Some(connection) = &mut self.connection else { return Ok(None) };
        let message = match connection.link.poll()? {
            Some(LinkEvent::Message(message)) => message,
            Some(LinkEvent::Authenticated(key)) => return Ok(Some(ClientEvent::ServerKey(key))),
            None => {
                if let Some(error) = connection.deferred_error.take() {
                    return Err(error.into());
                }
                let is_timed_out = self.silence_timeout.is_some_and(|timeout| connection.since_received > timeout);
                return if is_timed_out { Err(ClientError::TimedOut) } else { Ok(None) };
            }
        };
        Ok(Some(match message {
            ServerMessage::Snapshot(snapshot) => {
                if !connection.has_snapshot {
                    connection.has_snapshot = true;
                    self.replica = Replica::default();
                }
                connection.is_replica_current = true;
                self.replica.apply(snapshot).map_err(LinkError::from)?;
                if self.replica.just_entered_zone() {
                    self.predictor.reset(&self.replica);
                }
                ClientEvent::Snapshot { correction: self.predictor.reconcile(&self.replica) }
            }
            ServerMessage::Answer(id, result) => match self.pending_request.take_if(|(pending, _)| *pending == id) {
                Some((_, request)) => {
                    connection.has_sent_pending_request = false;
                    ClientEvent::Answer { request, result }
                }
                None => ClientEvent::Message(ServerMessage::Answer(id, result)),
            },
            message => {
                connection.has_character_list |= matches!(message, ServerMessage::CharacterList(_));
                connection.is_replica_current &= !matches!(message, ServerMessage::Profile(_));
                ClientEvent::Message(message)
            }
        }))
    }
}

/// The replicated world, and movement input.
impl Client {
    /// Returns the world as of the last snapshot. It outlasts its connection, so that it can stay on screen until the
    /// next connection's first snapshot replaces it.
    pub fn replica(&self) -> &Replica {
        &self.replica
    }

    /// Returns whether the replica has had a snapshot on the current connection.
    pub fn has_snapshot(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| connection.has_snapshot)
    }

    /// Returns the prediction of the hero's movement, after every [`Client::send_input`] so far.
    pub fn predictor(&self) -> &Predictor {
        &self.predictor
    }

    /// Predicts one tick of the hero's movement, queues the input for the server, and returns that input. `client_tick`
    /// is the world tick that is on screen.
    pub fn send_input(&mut self, controls: Controls, client_tick: u32) -> Input {
        let mut input = self.predictor.predict(controls, client_tick, &self.replica);
        if !self.has_snapshot() {
            input.snapshots_received = 0;
        }
        self.send_predicted_input(input);
        input
    }

    /// Queues an input from the caller's own [`Predictor`].
    ///
    /// An input that repeats the buttons of the one before is left out if it falls between two snapshots, so no player
    /// sees a difference. A press or a release is always sent at once.
    pub fn send_predicted_input(&mut self, input: Input) {
        let Some(connection) = &mut self.connection else { return };
        let is_repeat = connection
            .last_sent_input
            .take()
            .is_some_and(|last| last.controls == input.controls && last.sequence.wrapping_add(1) == input.sequence);
        // With a snapshot on every second tick, snapshots show every second input: those an even count after the last
        // acknowledged one.
        let is_between_snapshots = connection.is_replica_current
            && self.replica.snapshot_interval() == 2
            && self.replica.acked_input().is_some_and(|acked| input.sequence.wrapping_sub(acked) % 2 == 1);
        if !(is_repeat && is_between_snapshots) {
            connection.last_sent_input = Some(input);
            connection.send(&ClientMessage::Input(input));
        }
    }
}

#[cfg(test)]
mod tests;
