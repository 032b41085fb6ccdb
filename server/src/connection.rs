//! The task that serves one client connection: socket I/O, heartbeats, timeouts, rate limiting, backpressure and
//! closing.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use protocol::{ClientMessage, LinkError, LinkEvent, Rebuff, SecretKey, ServerLink, ServerMessage};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadHalf, WriteHalf};
use tokio::sync::watch;
use tokio::time::MissedTickBehavior;

use crate::allowance::{Allowance, Rate};
use crate::bell::Bell;
use crate::instance::stopped;
use crate::meters;
use crate::peer::Peer;
use crate::porter::Pass;
use crate::realm::{REBUFFS_AT_ONCE, Realm};
use crate::session::{Farewell, Session};

/// Timeouts count the heartbeats that actually ran, so a suspended server disconnects nobody when it resumes.
const HEARTBEAT: Duration = Duration::from_secs(1);
const HANDSHAKE_BEATS: u8 = 5;
/// Reading stops while this many bytes are waiting to be sent. A client that never reads therefore times out.
const BACKLOG: usize = 16 * 1024;
/// The maximum growth of the send queue under backpressure, when chat is still queued. More closes the connection.
const MOST_UNSENT: usize = 192 * 1024;
/// The message rate limit's burst, in seconds' worth of messages. Such a burst follows a network stall.
const BURST_SECONDS: u32 = 6;
/// The rate-limit cost of a message that makes work for the store or for other players. Other messages cost 1.
const ERRAND_COST: u32 = 10;
/// The time allowed for sending the final message.
const LAST_WORD: Duration = Duration::from_millis(200);

enum End {
    Farewell(Farewell),
    Rebuff(Rebuff),
    /// The connection has failed, so no final message is sent.
    Broken(String),
}

impl From<Farewell> for End {
    fn from(farewell: Farewell) -> Self {
        Self::Farewell(farewell)
    }
}

/// Converts a send error. Receive errors are the client's fault, and go through `reject_reason`.
impl From<LinkError> for End {
    fn from(error: LinkError) -> Self {
        Self::Broken(error.to_string())
    }
}

impl From<std::io::Error> for End {
    fn from(error: std::io::Error) -> Self {
        Self::Broken(error.to_string())
    }
}

/// A byte stream and the protocol link (framing and encryption) that runs over it.
struct Line<S> {
    reader: ReadHalf<S>,
    writer: WriteHalf<S>,
    link: ServerLink,
}

struct Connection<S> {
    realm: Arc<Realm>,
    peer: Peer,
    line: Line<S>,
    pass: Arc<Pass>,
    session: Option<Session>,
    bell: Bell,
    messages: Allowance,
    silent_beats: u8,
    /// The bytes that have been queued since the backlog began.
    piled_up: usize,
}

/// Spawns the task for a new connection, or a short task that rejects it if it exceeds a limit.
pub(crate) fn serve(realm: Arc<Realm>, stream: impl AsyncRead + AsyncWrite + Send + 'static, peer: Peer) {
    let (reader, writer) = tokio::io::split(stream);
    let mut line = Line { reader, writer, link: ServerLink::accept(realm.key.clone()) };
    let address = if let Peer::Remote(address) = peer { Some(address.ip()) } else { None };
    let pass = match realm.porter.admit(address) {
        Ok(pass) => Arc::new(pass),
        Err(rebuff) => {
            let turn = realm.rebuffs.clone().try_acquire_owned();
            // During a flood, a rejection holds its slot only for as long as the write takes.
            let can_wait = realm.rebuffs.available_permits() > REBUFFS_AT_ONCE / 2;
            return drop(tokio::spawn(async move {
                let cause = line.sign_off(End::Rebuff(rebuff));
                tracing::debug!("{peer} is turned away: {cause}");
                line.close(can_wait).await;
                drop(turn);
            }));
        }
    };
    let mut stopping = realm.stopping.subscribe();
    let mut connection = Connection {
        realm,
        peer,
        line,
        bell: pass.idle.bell.clone(),
        pass,
        session: None,
        messages: Allowance::default(),
        silent_beats: 0,
        piled_up: 0,
    };
    tokio::spawn(async move {
        let Err(end) = connection.converse(&mut stopping).await;
        let cause = connection.line.sign_off(end);
        // Anyone can connect, so only players are logged at the info level.
        match connection.session.take().and_then(|session| session.name()) {
            Some(name) => tracing::info!("{name} left from {peer}: {cause}"),
            None => tracing::debug!("{peer} left: {cause}"),
        }
        connection.line.close(true).await;
    });
}

impl<S: AsyncRead + AsyncWrite> Line<S> {
    /// Queues the final message, and returns the cause for the log.
    fn sign_off(&mut self, end: End) -> String {
        match end {
            End::Broken(cause) => cause,
            End::Rebuff(rebuff) => {
                meters::rebuffed(rebuff);
                self.link.rebuff(rebuff);
                rebuff.to_string()
            }
            End::Farewell(Farewell { reason, come_back }) => {
                // This fails before the handshake is complete, when no message can be sent.
                let _ = self.link.send(&ServerMessage::Goodbye { reason: reason.clone(), come_back });
                reason
            }
        }
    }

    /// Flushes and closes the stream. The flush also sends the server's greeting to a client of the wrong version, so
    /// that it can report both versions. Closing with unread bytes would reset the connection and might lose the final
    /// message, so with `can_linger` it first reads a little more.
    async fn close(&mut self, can_wait: bool) {
        let parting = async {
            self.writer.write_all(self.link.outgoing()).await?;
            self.writer.shutdown().await?;
            (&mut self.reader).take(if can_wait { 1024 } else { 0 }).read_to_end(&mut Vec::new()).await
        };
        let _ = tokio::time::timeout(LAST_WORD, parting).await;
    }
}

impl<S: AsyncRead + AsyncWrite> Connection<S> {
    async fn converse(&mut self, stopping: &mut watch::Receiver<bool>) -> Result<Infallible, End> {
        let mut beats = tokio::time::interval(HEARTBEAT);
        beats.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let (mut stop, mut bytes) = (pin!(stopped(stopping)), [0; 256]);
        loop {
            let (Line { reader, writer, link }, bell) = (&mut self.line, &self.bell);
            // The `select!` only waits. The work follows it and is never cancelled, so a request is never left half
            // done. The most frequent branches come first, and cannot starve the rest: a flood of inputs exceeds the
            // message rate limit, and `poll_events` runs before each expensive message.
            let mut is_stirred = false;
            tokio::select! {
                biased;
                written = writer.write(link.outgoing()), if !link.outgoing().is_empty() => link.sent(written?),
                read = reader.read(&mut bytes), if link.outgoing().len() < BACKLOG => match read? {
                    0 => return Err(End::Broken("it hung up".into())),
                    count => link.receive(&bytes[..count]),
                },
                () = bell.rung() => is_stirred = true,
                _ = beats.tick() => self.beat()?,
                () = &mut stop => return Err(Farewell::stopping().into()),
            }
            if is_stirred && self.pass.idle.is_evicted() {
                meters::limited("idle");
                return Err(Farewell::for_good(
                    "The server is full, and you were idle for longest, so another player has your place.",
                )
                .into());
            }
            self.hear().await?;
            if let Some(session) = &mut self.session {
                if is_stirred {
                    session.look_up().await?;
                }
                session.follow_world(self.line.link.outgoing().is_empty()).await?;
            }
            self.post()?;
        }
    }

    fn beat(&mut self) -> Result<(), End> {
        self.silent_beats += 1;
        match &self.session {
            None if self.silent_beats > HANDSHAKE_BEATS => Err(End::Rebuff(Rebuff::Slow)),
            None => Ok(()),
            Some(session) if self.silent_beats > session.patience() => Err(End::Broken("it fell silent".into())),
            Some(session) => {
                session.update_occupation();
                Ok(self.line.link.send(&ServerMessage::Heartbeat)?)
            }
        }
    }

    /// Handles the received messages, until none is left or backpressure applies.
    async fn hear(&mut self) -> Result<(), End> {
        while self.line.link.outgoing().len() < BACKLOG
            && let Some(event) = self.line.link.poll().map_err(offence)?
        {
            self.silent_beats = 0;
            match event {
                LinkEvent::Message(message) => {
                    let is_an_errand = !matches!(
                        message,
                        ClientMessage::Heartbeat | ClientMessage::Input(_) | ClientMessage::Command(_)
                    );
                    self.charge(if is_an_errand { ERRAND_COST } else { 1 })?;
                    let Some(session) = &mut self.session else { continue };
                    if is_an_errand {
                        session.look_up().await?;
                    }
                    session.handle(message).await?;
                }
                LinkEvent::Introduced(device) if self.peer != Peer::Owner && device == SecretKey::LOCAL.public() => {
                    return Err(Farewell::for_good("That login is only for the device that hosts this world.").into());
                }
                LinkEvent::Introduced(device) => {
                    let (realm, pass, bell) = (self.realm.clone(), self.pass.clone(), self.bell.clone());
                    self.session = Some(Session::begin(realm, self.peer, pass, device, bell).await?);
                }
            }
            self.post()?;
        }
        Ok(())
    }

    fn charge(&mut self, cost: u32) -> Result<(), Farewell> {
        let a_second = self.realm.settings.limits.messages_a_second;
        let rate = Rate { burst: a_second * BURST_SECONDS, pause: Duration::from_secs(1) / a_second };
        if self.peer == Peer::Owner || self.messages.spend(rate, cost) {
            return Ok(());
        }
        meters::limited("messages");
        Err(Farewell::for_now("This game sent the server too many messages at once."))
    }

    /// Moves the session's outgoing messages to the link. Fails if the client has stopped reading.
    fn post(&mut self) -> Result<(), End> {
        let link = &mut self.line.link;
        let backlog = link.outgoing().len();
        for message in self.session.iter_mut().flat_map(|session| session.outbox.drain(..)) {
            link.send(&message)
                .map_err(|error| Farewell::for_good(&format!("The server could not answer: {error}.")))?;
        }
        self.piled_up = if backlog < BACKLOG { 0 } else { self.piled_up + link.outgoing().len() - backlog };
        if self.piled_up > MOST_UNSENT { Err(End::Broken("it stopped reading".into())) } else { Ok(()) }
    }
}

fn offence(error: LinkError) -> End {
    match error {
        LinkError::TooLong(_) => End::Rebuff(Rebuff::TooLong),
        LinkError::Version { .. } => End::Broken(error.to_string()),
        _ => End::Rebuff(Rebuff::Garbled),
    }
}
