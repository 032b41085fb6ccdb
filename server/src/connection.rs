//! The task that serves one stream: bytes in and out, heartbeats, its limits, and the end of it.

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

/// Timeouts are counted in beats that ran, so a suspended server drops nobody when it wakes.
const HEARTBEAT: Duration = Duration::from_secs(1);
const HANDSHAKE_BEATS: u8 = 5;
/// While this much is waiting to be sent, nothing more is read. A client that never reads thus falls silent.
const BACKLOG: usize = 16 * 1024;
/// Chat can still pile up behind a backlog. This much of it ends the connection.
const MOST_UNSENT: usize = 192 * 1024;
/// How many seconds' worth of messages may come at once, as they do after a stall.
const BURST_SECONDS: u32 = 6;
/// How many messages one counts as if it makes work for the store or for other players.
const ERRAND_COST: u32 = 10;
/// How long a last word may take to leave.
const LAST_WORD: Duration = Duration::from_millis(200);

enum End {
    Farewell(Farewell),
    Rebuff(Rebuff),
    /// There is nobody to tell.
    Broken(String),
}

impl From<Farewell> for End {
    fn from(farewell: Farewell) -> Self {
        Self::Farewell(farewell)
    }
}

/// One in sending. Those in receiving are the client's fault, and get a rebuff.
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

/// A stream and its link.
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

pub(crate) fn serve(realm: Arc<Realm>, stream: impl AsyncRead + AsyncWrite + Send + 'static, peer: Peer) {
    let (reader, writer) = tokio::io::split(stream);
    let mut line = Line { reader, writer, link: ServerLink::accept(realm.key.clone()) };
    let address = if let Peer::Remote(address) = peer { Some(address.ip()) } else { None };
    let pass = match realm.porter.admit(address) {
        Ok(pass) => Arc::new(pass),
        Err(rebuff) => {
            let turn = realm.rebuffs.clone().try_acquire_owned();
            // In a flood, a turn lasts only as long as it takes to write.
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
        // Anyone can knock, so only players are worth a line of the log.
        match connection.session.take().and_then(|session| session.name()) {
            Some(name) => tracing::info!("{name} left from {peer}: {cause}"),
            None => tracing::debug!("{peer} left: {cause}"),
        }
        connection.line.close(true).await;
    });
}

impl<S: AsyncRead + AsyncWrite> Line<S> {
    /// Queues the last word, and returns the cause.
    fn sign_off(&mut self, end: End) -> String {
        match end {
            End::Broken(cause) => cause,
            End::Rebuff(rebuff) => {
                meters::rebuffed(rebuff);
                self.link.rebuff(rebuff);
                rebuff.to_string()
            }
            End::Farewell(Farewell { reason, come_back }) => {
                // Before the handshake ends there is no way to say it.
                let _ = self.link.send(&ServerMessage::Goodbye { reason: reason.clone(), come_back });
                reason
            }
        }
    }

    /// This also carries our greeting to a client of the wrong version, so that it can name both. Closing with bytes
    /// unread would reset the connection and might lose the last word, so if it `can_wait` it reads a little more.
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
            // Only waiting is done in here. What follows a wait is never cancelled, so a request is never left half
            // done. The commonest come first, and cannot starve the rest: a flood of inputs passes the limit on
            // messages, and before each errand the session looks up.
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

    /// Acts on what has arrived, for as long as the answers can be sent.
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
