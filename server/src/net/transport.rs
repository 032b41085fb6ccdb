//! One client's byte stream and the protocol link over it, with the message rate limit and backpressure.
//!
//! The connection's task owns the transport. While that task is idle, it lends the transport to the player's instance,
//! whose tick reads inputs and writes views itself. Steady play then wakes no task and crosses no thread.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use protocol::{ClientMessage, Controls, LinkEvent, RejectReason, SecretKey, ServerLink, ServerMessage};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::time::Instant;

use super::close_reason::CloseReason;
use super::stream::Stream;
use crate::limits::rate::{Quota, RateLimiter};
use crate::runtime::metrics::{self, Limit};
use crate::session::disconnect::Disconnect;

/// Reading stops while this many bytes are waiting to be sent. A client that never reads therefore times out.
const BACKPRESSURE_BYTES: usize = 16 * 1024;
/// The maximum number of further bytes, such as chat, that may be queued for sending once backpressure applies.
/// Exceeding it closes the connection.
const MAX_BACKLOG_GROWTH_BYTES: usize = 192 * 1024;
/// The message rate limit's burst, in seconds' worth of messages. Such a burst follows a network stall.
const BURST_SECS: u32 = 6;
/// The rate-limit cost of an expensive message. Any other costs 1.
const EXPENSIVE_MESSAGE_COST: u32 = 10;
/// The time allowed for sending the final message.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(200);
/// The maximum number of bytes that are read and discarded while closing.
const LINGER_BYTES: u64 = 1024;
/// The most that one read takes, which is about a second of inputs. It bounds what a flood can cost a tick.
const READ_BYTES: usize = 512;

type Event = Result<LinkEvent<ClientMessage>, CloseReason>;

pub(crate) struct Transport {
    pub stream: Stream,
    pub link: ServerLink,
    /// The message rate limit, which the offline player does not have.
    quota: Option<Quota>,
    limiter: RateLimiter,
    /// What an instance has read and left for the connection's task. Nothing more is read until that takes it.
    deferred: Option<Box<Event>>,
    /// The bytes that have been queued for sending since backpressure began, or 0 if it does not apply.
    backlog_growth: usize,
    /// The heartbeats since the last message arrived.
    pub silent_secs: u8,
    /// Whether a button or a command has arrived since this was last cleared.
    pub has_played: bool,
    pub last_view_at: Option<Instant>,
    /// The wrapping count of snapshots sent.
    pub snapshots_sent: u8,
}

/// Returns whether a message may make work for the store or for other players.
pub(super) fn is_expensive(message: &ClientMessage) -> bool {
    !matches!(message, ClientMessage::Heartbeat | ClientMessage::Input(_) | ClientMessage::Command(_))
}

impl Transport {
    /// `messages_per_second` is `None` for the offline player, whose messages are neither limited nor compressed.
    pub fn new(stream: Stream, key: SecretKey, messages_per_second: Option<u32>) -> Box<Self> {
        let mut link = ServerLink::accept(key);
        if messages_per_second.is_some() {
            link.enable_compression();
        }
        let quota = |rate| Quota { burst: rate * BURST_SECS, interval: Duration::from_secs(1) / rate };
        Box::new(Self {
            stream,
            link,
            quota: messages_per_second.map(quota),
            limiter: RateLimiter::default(),
            deferred: None,
            backlog_growth: 0,
            silent_secs: 0,
            has_played: false,
            last_view_at: None,
            snapshots_sent: 0,
        })
    }

    /// Waits until some bytes have been written or read. Cancelling it loses nothing.
    pub async fn transfer(&mut self) -> Result<(), CloseReason> {
        self.stream.set_watched(true);
        let poll = |context: &mut Context| match self.poll_write(context) {
            Poll::Pending => self.poll_read(context),
            written => written,
        };
        poll_fn(poll).await
    }

    /// Writes what the stream takes without waiting.
    pub fn write_now(&mut self) -> Result<(), CloseReason> {
        while self.poll_write(&mut Context::from_waker(Waker::noop()))?.is_ready() {}
        Ok(())
    }

    /// Reads what has arrived, up to `READ_BYTES`, without waiting.
    pub fn read_now(&mut self) -> Result<(), CloseReason> {
        let _: Poll<()> = self.poll_read(&mut Context::from_waker(Waker::noop()))?;
        Ok(())
    }

    /// Returns the next event in the bytes that have been read, unless backpressure applies.
    pub fn next_event(&mut self) -> Result<Option<LinkEvent<ClientMessage>>, CloseReason> {
        if let Some(event) = self.deferred.take() {
            return event.map(Some);
        }
        if self.has_backpressure() {
            return Ok(None);
        }
        let Some(event) = self.link.poll().map_err(CloseReason::of_received)? else { return Ok(None) };
        self.silent_secs = 0;
        if let LinkEvent::Message(message) = &event {
            self.rate_limit(if is_expensive(message) { EXPENSIVE_MESSAGE_COST } else { 1 })?;
            self.has_played |= match message {
                ClientMessage::Input(input) => input.controls != Controls::NONE,
                message => matches!(message, ClientMessage::Command(_)),
            };
        }
        Ok(Some(event))
    }

    /// Leaves an event or a failure for the next [`Self::next_event`], unless one is waiting. A failure that is
    /// dropped here happens again at the next read or write.
    pub fn defer(&mut self, event: Event) {
        self.deferred.get_or_insert_with(|| Box::new(event));
    }

    pub fn has_deferred(&self) -> bool {
        self.deferred.is_some()
    }

    /// Queues messages. Fails if the client has stopped reading.
    pub fn send(&mut self, messages: impl IntoIterator<Item = ServerMessage>) -> Result<(), CloseReason> {
        let backlog = self.link.outgoing().len();
        for message in messages {
            self.link.send(&message).map_err(Disconnect::SendFailed)?;
        }
        self.backlog_growth =
            if backlog < BACKPRESSURE_BYTES { 0 } else { self.backlog_growth + self.link.outgoing().len() - backlog };
        if self.backlog_growth > MAX_BACKLOG_GROWTH_BYTES {
            return Err(CloseReason::Broken("the client stopped reading".into()));
        }
        Ok(())
    }

    /// Queues the final message, and returns the cause for the log.
    pub fn queue_close(&mut self, close_reason: CloseReason) -> String {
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
    pub async fn close(&mut self, can_linger: bool) {
        self.stream.set_watched(true);
        let shutdown = async {
            self.stream.write_all(self.link.outgoing()).await?;
            self.stream.shutdown().await?;
            (&mut self.stream).take(if can_linger { LINGER_BYTES } else { 0 }).read_to_end(&mut Vec::new()).await
        };
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, shutdown).await;
    }

    fn has_backpressure(&self) -> bool {
        self.link.outgoing().len() >= BACKPRESSURE_BYTES
    }

    fn poll_write(&mut self, context: &mut Context) -> Poll<Result<(), CloseReason>> {
        if self.link.outgoing().is_empty() {
            return Poll::Pending;
        }
        match ready!(Pin::new(&mut self.stream).poll_write(context, self.link.outgoing()))? {
            0 => return Poll::Ready(Err(CloseReason::Broken("the stream takes no more bytes".into()))),
            count => self.link.mark_sent(count),
        }
        Poll::Ready(Ok(()))
    }

    fn poll_read(&mut self, context: &mut Context) -> Poll<Result<(), CloseReason>> {
        if self.has_backpressure() {
            return Poll::Pending;
        }
        let mut bytes = [0; READ_BYTES];
        let mut buffer = ReadBuf::new(&mut bytes);
        ready!(Pin::new(&mut self.stream).poll_read(context, &mut buffer))?;
        if buffer.filled().is_empty() {
            return Poll::Ready(Err(CloseReason::Broken("the client closed the connection".into())));
        }
        self.link.receive(buffer.filled());
        Poll::Ready(Ok(()))
    }

    fn rate_limit(&mut self, cost: u32) -> Result<(), Disconnect> {
        if self.quota.is_none_or(|quota| self.limiter.try_acquire(quota, cost)) {
            return Ok(());
        }
        metrics::limit_exceeded(Limit::Messages);
        Err(Disconnect::TooManyMessages)
    }
}
