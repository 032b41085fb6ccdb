//! Moves a `protocol::Client`'s bytes over an async stream.

use protocol::{Client, ClientError, ClientEvent};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

pub(crate) trait Stream: AsyncRead + AsyncWrite + Unpin + 'static {}
impl<T: AsyncRead + AsyncWrite + Unpin + 'static> Stream for T {}

/// Writes all of the client's queued bytes, and returns whether the stream is still open. Cancel safe.
pub(crate) async fn flush(client: &mut Client, stream: &mut impl Stream) -> bool {
    while !client.outgoing().is_empty() {
        let Ok(count @ 1..) = stream.write(client.outgoing()).await else { return false };
        client.mark_sent(count);
    }
    true
}

/// Returns the client's next event, or `None` once the stream has closed. Trusts any server. Cancel safe.
pub(crate) async fn next_event(
    client: &mut Client,
    stream: &mut impl Stream,
) -> Result<Option<ClientEvent>, ClientError> {
    let mut bytes = [0; 2048];
    loop {
        match client.poll()? {
            Some(ClientEvent::ServerKey(_)) => client.trust_server(),
            Some(event) => return Ok(Some(event)),
            None => {
                // Even if the write fails, the server's final message may still be readable.
                flush(client, stream).await;
                let Ok(count @ 1..) = stream.read(&mut bytes).await else { return Ok(None) };
                client.receive(&bytes[..count]);
            }
        }
    }
}
