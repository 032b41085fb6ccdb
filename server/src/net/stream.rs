//! A connection's byte stream, whose TCP socket can be taken out of the runtime's event loop while a tick polls it.

use std::io::{self, ErrorKind, Read, Write};
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

pub(crate) trait ByteStream: AsyncRead + AsyncWrite + Send {}

impl<T: AsyncRead + AsyncWrite + Send> ByteStream for T {}

pub(crate) enum Stream {
    Tcp(TcpStream),
    /// A TCP socket that the event loop does not watch. Its packets wake no thread, so whoever reads or writes it must
    /// try again unprompted after `Poll::Pending`.
    Unwatched(std::net::TcpStream),
    /// The offline player's socket, or a test's pipe.
    Other(Pin<Box<dyn ByteStream>>),
}

impl Stream {
    /// Returns the stream, with any TCP socket in the event loop or out of it. If that fails, returns a stream that is
    /// at its end.
    fn into_watched(self, is_watched: bool) -> Self {
        let changed = match self {
            Self::Tcp(socket) if !is_watched => socket.into_std().map(Self::Unwatched),
            Self::Unwatched(socket) if is_watched => TcpStream::from_std(socket).map(Self::Tcp),
            unchanged => Ok(unchanged),
        };
        changed.inspect_err(|error| tracing::warn!("a socket was lost: {error}")).unwrap_or_else(|_| Self::ended())
    }

    pub fn set_watched(&mut self, is_watched: bool) {
        *self = std::mem::replace(self, Self::ended()).into_watched(is_watched);
    }

    fn ended() -> Self {
        Self::Other(Box::pin(tokio::io::empty()))
    }
}

fn pending_if_blocked<T>(result: io::Result<T>) -> Poll<io::Result<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Poll::Pending,
        result => Poll::Ready(result),
    }
}

impl AsyncRead for Stream {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        match self.get_mut() {
            Self::Tcp(socket) => Pin::new(socket).poll_read(context, buffer),
            Self::Unwatched(socket) => {
                pending_if_blocked(socket.read(buffer.initialize_unfilled())).map_ok(|count| buffer.advance(count))
            }
            Self::Other(stream) => stream.as_mut().poll_read(context, buffer),
        }
    }
}

impl AsyncWrite for Stream {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        match self.get_mut() {
            Self::Tcp(socket) => Pin::new(socket).poll_write(context, bytes),
            Self::Unwatched(socket) => pending_if_blocked(socket.write(bytes)),
            Self::Other(stream) => stream.as_mut().poll_write(context, bytes),
        }
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        match self.get_mut() {
            Self::Tcp(_) | Self::Unwatched(_) => Poll::Ready(Ok(())),
            Self::Other(stream) => stream.as_mut().poll_flush(context),
        }
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        match self.get_mut() {
            Self::Tcp(socket) => Pin::new(socket).poll_shutdown(context),
            Self::Unwatched(socket) => Poll::Ready(socket.shutdown(std::net::Shutdown::Write)),
            Self::Other(stream) => stream.as_mut().poll_shutdown(context),
        }
    }
}
