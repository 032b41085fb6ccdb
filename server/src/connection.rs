//! The task that serves one stream: bytes in and out, heartbeats, and the end of it.

use std::sync::Arc;
use std::time::Duration;

use protocol::{LinkError, LinkEvent, SecretKey, ServerLink, ServerMessage};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadHalf, WriteHalf};
use tokio::time::MissedTickBehavior;

use crate::realm::Realm;
use crate::session::{Farewell, Session};

const HEARTBEAT: Duration = Duration::from_secs(1);
/// Counted in beats that ran, so a suspended server drops nobody when it wakes.
const SILENT_BEATS: u8 = 10;
/// A client that lets this much pile up is not reading.
const MOST_UNSENT: usize = 256 * 1024;
/// How long a last word may take to leave.
const LAST_WORD: Duration = Duration::from_millis(200);

enum End {
    Farewell(Farewell),
    /// There is nobody to tell.
    Broken(String),
}

impl From<Farewell> for End {
    fn from(farewell: Farewell) -> Self {
        Self::Farewell(farewell)
    }
}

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

/// Who is at the other end of a stream.
pub enum Peer {
    /// The player whose process this server is in.
    Owner,
    /// Anyone else, as the log names them.
    Remote(String),
}

struct Connection<S> {
    realm: Arc<Realm>,
    is_remote: bool,
    reader: ReadHalf<S>,
    writer: WriteHalf<S>,
    link: ServerLink,
    session: Option<Session>,
    silent_beats: u8,
}

pub(crate) fn serve(realm: Arc<Realm>, stream: impl AsyncRead + AsyncWrite + Send + 'static, peer: Peer) {
    let (is_remote, peer) = match peer {
        Peer::Owner => (false, "this device".into()),
        Peer::Remote(name) => (true, name),
    };
    let mut stopping = realm.stopping.subscribe();
    let (reader, writer) = tokio::io::split(stream);
    let link = ServerLink::accept(realm.key.clone());
    let mut connection = Connection { realm, is_remote, reader, writer, link, session: None, silent_beats: 0 };
    tokio::spawn(async move {
        let Err(end) = connection.converse(&mut stopping).await;
        connection.session = None;
        let cause = match end {
            End::Broken(cause) => cause,
            End::Farewell(Farewell { reason, come_back }) => {
                // Before the handshake ends there is no way to say it.
                let _ = connection.link.send(&ServerMessage::Goodbye { reason: reason.clone(), come_back });
                reason
            }
        };
        tracing::info!("{peer} left: {cause}");
        // This also carries our greeting to a client of the wrong version, so that it can name both.
        let _ = tokio::time::timeout(LAST_WORD, connection.writer.write_all(connection.link.outgoing())).await;
    });
}

impl<S: AsyncRead + AsyncWrite> Connection<S> {
    async fn converse(
        &mut self,
        stopping: &mut tokio::sync::watch::Receiver<bool>,
    ) -> Result<std::convert::Infallible, End> {
        let mut beats = tokio::time::interval(HEARTBEAT);
        beats.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let mut bytes = [0; 512];
        loop {
            if *stopping.borrow() {
                return Err(Farewell::stopping().into());
            }
            // Only waiting is done in here. What follows a wait is never cancelled, so a request is never left half done.
            tokio::select! {
                biased;
                _ = stopping.changed() => {}
                _ = beats.tick() => self.beat()?,
                written = self.writer.write(self.link.outgoing()), if !self.link.outgoing().is_empty() => self.link.sent(written?),
                Some(stirred) = async { Some(self.session.as_mut()?.stirred().await) } => stirred?,
                read = self.reader.read(&mut bytes) => self.receive(&bytes[..read?]).await?,
            }
            if let Some(session) = &mut self.session {
                session.read_mail().await?;
                session.follow_world(self.link.outgoing().is_empty()).await?;
            }
            self.post()?;
        }
    }

    fn beat(&mut self) -> Result<(), End> {
        self.silent_beats += 1;
        if self.silent_beats > self.session.as_ref().map_or(SILENT_BEATS, Session::patience) {
            return Err(End::Broken("it fell silent".into()));
        }
        Ok(if self.link.is_open() { self.link.send(&ServerMessage::Heartbeat) } else { Ok(()) }?)
    }

    async fn receive(&mut self, bytes: &[u8]) -> Result<(), End> {
        if bytes.is_empty() {
            return Err(End::Broken("it hung up".into()));
        }
        self.link.receive(bytes);
        while let Some(event) = self.link.poll()? {
            self.silent_beats = 0;
            match (event, &mut self.session) {
                (LinkEvent::Message(message), Some(session)) => session.handle(message).await?,
                (LinkEvent::Introduced(device), _) if self.is_remote && device == SecretKey::LOCAL.public() => {
                    return Err(Farewell::for_good("That login is only for the device that hosts this world.").into());
                }
                (LinkEvent::Introduced(device), _) => {
                    self.session = Some(Session::begin(self.realm.clone(), device).await?)
                }
                (LinkEvent::Message(_), None) => {}
            }
            self.post()?;
        }
        Ok(())
    }

    fn post(&mut self) -> Result<(), End> {
        for message in self.session.iter_mut().flat_map(|session| session.outbox.drain(..)) {
            self.link.send(&message)?;
        }
        if self.link.outgoing().len() > MOST_UNSENT { Err(End::Broken("it stopped reading".into())) } else { Ok(()) }
    }
}
