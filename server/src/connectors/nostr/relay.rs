//! The connection to one Nostr relay: it subscribes, passes events each way, and reconnects.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures_util::{SinkExt, StreamExt};
use nostr::event::{Event, EventId};
use nostr::message::RelayMessage;
use nostr::types::Timestamp;
use serde_json::json;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, interval_at, sleep, timeout};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config};

use super::filter::ChannelId;
use crate::connectors::endpoint::Endpoint;
use crate::limits::rate::{Quota, RateLimiter};
use crate::runtime::metrics;
use crate::runtime::state::ServerState;
use crate::services::health::printable;
use crate::services::world_chat::LINK_HASHTAG;

/// The timeout for connecting, and for each write.
const IO_TIMEOUT: Duration = Duration::from_secs(10);
/// The time between pings. A relay that has sent nothing since the last one is dropped.
const PING_INTERVAL: Duration = Duration::from_secs(20);
const MIN_RETRY_DELAY: Duration = Duration::from_secs(1);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(30);
/// How far back a new subscription asks for lines, to cover a short outage and a sender's slow clock.
const BACKLOG_SECS: u64 = 30;
/// A longer message is dropped unread.
const MAX_MESSAGE_BYTES: usize = 8 * 1024;
/// A longer message ends the connection. It is more than relays accept, so a stranger's event cannot end it.
const MAX_FRAME_BYTES: usize = 1024 * 1024;
/// The rate at which a relay is read, in messages of up to `MAX_MESSAGE_BYTES`. The rest waits in its socket.
const READ_QUOTA: Quota = Quota { burst: 1000, interval: Duration::from_millis(1) };
const READ_PAUSE: Duration = Duration::from_millis(20);
const MAX_QUEUED_EVENTS: usize = 16;

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

pub(super) enum RelayNews {
    Event(Box<Event>),
    /// The relay has answered one of the server's events with `OK false`.
    Refused {
        relay: String,
        id: EventId,
        reason: String,
    },
}

pub(super) struct Relay {
    endpoint: Endpoint,
    /// The relay's name in the log and at `/health`.
    name: String,
    tls: Arc<rustls::ClientConfig>,
    channel: ChannelId,
    is_connected: Arc<AtomicBool>,
}

/// The bridge's end of a running relay task.
pub(super) struct RelayHandle {
    events: mpsc::Sender<Event>,
    is_connected: Arc<AtomicBool>,
}

impl RelayHandle {
    pub fn is_connected(&self) -> bool {
        self.is_connected.load(Ordering::Relaxed)
    }

    /// Queues an event, unless the relay is disconnected or is not keeping up. Returns whether it did.
    pub fn send(&self, event: &Event) -> bool {
        self.is_connected() && self.events.try_send(event.clone()).is_ok()
    }
}

impl Relay {
    pub fn new(endpoint: Endpoint, tls: Arc<rustls::ClientConfig>, channel: ChannelId) -> Self {
        Self {
            name: format!("nostr-relay {}", endpoint.authority()),
            endpoint,
            tls,
            channel,
            is_connected: Arc::default(),
        }
    }

    pub fn spawn(
        self,
        server: Arc<ServerState>,
        news: mpsc::Sender<RelayNews>,
        tasks: &mut JoinSet<()>,
    ) -> RelayHandle {
        let (events, queue) = mpsc::channel(MAX_QUEUED_EVENTS);
        let handle = RelayHandle { events, is_connected: self.is_connected.clone() };
        tasks.spawn(self.run(server, queue, news));
        handle
    }

    async fn run(self, server: Arc<ServerState>, mut queue: mpsc::Receiver<Event>, news: mpsc::Sender<RelayNews>) {
        let health = &server.services.health;
        health.register(&self.name);
        let mut delay = MIN_RETRY_DELAY;
        loop {
            let began = Instant::now();
            let Err(cause) = self.serve(&server, &mut queue, &news).await;
            self.is_connected.store(false, Ordering::Relaxed);
            health.report_failure(&self.name, &cause);
            delay = if began.elapsed() > MAX_RETRY_DELAY { MIN_RETRY_DELAY } else { delay };
            sleep(delay).await;
            delay = (delay * 2).min(MAX_RETRY_DELAY);
        }
    }

    /// Runs one connection until it fails.
    async fn serve(
        &self,
        server: &ServerState,
        queue: &mut mpsc::Receiver<Event>,
        news: &mpsc::Sender<RelayNews>,
    ) -> Result<Infallible> {
        let mut socket = self.connect().await?;
        self.is_connected.store(true, Ordering::Relaxed);
        server.services.health.report_working(&self.name);
        let mut pings = interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL);
        let mut read_limiter = RateLimiter::default();
        let mut has_spoken = true;
        loop {
            tokio::select! {
                Some(event) = queue.recv() => send(&mut socket, json!(["EVENT", event]).to_string().into()).await?,
                _ = pings.tick() => {
                    ensure!(std::mem::take(&mut has_spoken), "it has stopped answering");
                    send(&mut socket, Message::Ping(Default::default())).await?;
                }
                message = socket.next() => {
                    let message = message.context("it closed the connection")??;
                    has_spoken = true;
                    while !read_limiter.try_acquire(READ_QUOTA, 1 + (message.len() / MAX_MESSAGE_BYTES) as u32) {
                        sleep(READ_PAUSE).await;
                    }
                    if let Some(item) = self.parse(&message)? {
                        news.send(item).await.ok().context("the bridge has stopped")?;
                    }
                }
            }
        }
    }

    async fn connect(&self) -> Result<Socket> {
        let limits =
            WebSocketConfig::default().max_message_size(Some(MAX_FRAME_BYTES)).max_frame_size(Some(MAX_FRAME_BYTES));
        let tls = Connector::Rustls(self.tls.clone());
        let connecting = connect_async_tls_with_config(self.endpoint.uri(), Some(limits), true, Some(tls));
        let (mut socket, _) = timeout(IO_TIMEOUT, connecting).await.ok().context("it did not answer in time")??;
        let since = Timestamp::now().as_secs().saturating_sub(BACKLOG_SECS);
        let lines = json!({ "kinds": [1, 9], "#t": [self.channel.hashtag], "since": since });
        let link_notes = json!({ "kinds": [1, 9], "#t": [LINK_HASHTAG], "since": since });
        send(&mut socket, json!(["REQ", "world", lines, link_notes]).to_string().into()).await?;
        Ok(socket)
    }

    fn parse(&self, message: &Message) -> Result<Option<RelayNews>> {
        let Message::Text(text) = message else { return Ok(None) };
        let parsed = (text.len() <= MAX_MESSAGE_BYTES).then(|| RelayMessage::from_json(text.as_str()).ok()).flatten();
        match parsed {
            Some(RelayMessage::Event { event, .. }) => return Ok(Some(RelayNews::Event(Box::new(event.into_owned())))),
            Some(RelayMessage::Ok { event_id, status: false, message }) => {
                return Ok(Some(RelayNews::Refused { relay: self.name.clone(), id: event_id, reason: message.into() }));
            }
            Some(RelayMessage::Closed { message, .. }) => bail!("it ended the subscription: {message}"),
            Some(RelayMessage::Notice(text)) => tracing::debug!("{} says: {}", self.name, printable(&text)),
            Some(_) => {}
            None => metrics::world_line("unreadable"),
        }
        Ok(None)
    }
}

async fn send(socket: &mut Socket, message: Message) -> Result<()> {
    Ok(timeout(IO_TIMEOUT, socket.send(message)).await.ok().context("it has stopped reading")??)
}
