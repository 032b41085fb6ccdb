//! The client side of one connection: a `ClientLink` on an async stream.

use anyhow::Result;
use protocol::{ClientLink, ClientMessage, LinkError, LinkEvent, SecretKey, ServerMessage};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

pub(crate) trait Stream: AsyncRead + AsyncWrite + Unpin + 'static {}
impl<T: AsyncRead + AsyncWrite + Unpin + 'static> Stream for T {}

pub(crate) struct Connection<S> {
    stream: S,
    link: ClientLink,
}

impl<S: Stream> Connection<S> {
    pub fn new(stream: S, key: SecretKey) -> Self {
        Self { stream, link: ClientLink::connect(key) }
    }

    /// Queues a message, or drops it if the handshake has not finished.
    pub fn send(&mut self, message: &ClientMessage) -> Result<()> {
        Ok(if self.link.is_open() { self.link.send(message) } else { Ok(()) }?)
    }

    /// Writes all queued bytes, and returns whether the connection is still open. Cancel safe.
    pub async fn flush(&mut self) -> bool {
        while !self.link.outgoing().is_empty() {
            let Ok(count @ 1..) = self.stream.write(self.link.outgoing()).await else { return false };
            self.link.mark_sent(count);
        }
        true
    }

    /// Returns the next message, or `None` once the connection has closed. Cancel safe.
    pub async fn receive(&mut self) -> Result<Option<ServerMessage>, LinkError> {
        let mut bytes = [0; 2048];
        loop {
            match self.link.poll()? {
                Some(LinkEvent::Message(message)) => return Ok(Some(message)),
                Some(LinkEvent::Authenticated(_)) => self.link.trust()?,
                None => {
                    // Even if the write fails, the server's final message may still be readable.
                    self.flush().await;
                    let Ok(count @ 1..) = self.stream.read(&mut bytes).await else { return Ok(None) };
                    self.link.receive(&bytes[..count]);
                }
            }
        }
    }
}
