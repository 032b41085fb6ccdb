//! The server's listening sockets: TCP for players, and UDP on the same port for LAN discovery.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use protocol::Beacon;
use tokio::net::{TcpListener, TcpSocket, TcpStream, UdpSocket};

use crate::limits::rate::{Quota, RateLimiter};

/// The delay after a socket error. The usual cause is a lack of file descriptors, which an immediate retry won't fix.
const RETRY_DELAY: Duration = Duration::from_millis(100);
/// The number of connections that the kernel queues until they are accepted.
const LISTEN_BACKLOG: u32 = 1024;
/// The kernel's buffer size per connection and direction. With the kernel's default, a client that never reads could
/// tie up megabytes.
const SOCKET_BUFFER_BYTES: u32 = 32 * 1024;

/// The rate limit on discovery replies. It covers all addresses together, because a UDP source address can be forged.
const DISCOVERY_QUOTA: Quota = Quota { burst: 50, interval: Duration::from_millis(20) };
const MAX_DATAGRAM_BYTES: usize = 256;

/// Calls `accept` until it succeeds, logging each error and pausing after it.
pub(crate) async fn accept_with_retry<T, Accepting: Future<Output = io::Result<T>>>(
    accept: impl Fn() -> Accepting,
) -> T {
    loop {
        match accept().await {
            Ok(connection) => return connection,
            Err(error) => tracing::warn!("cannot accept a connection: {error}"),
        }
        tokio::time::sleep(RETRY_DELAY).await;
    }
}

pub struct Listener {
    tcp: TcpListener,
    discovery: Option<UdpSocket>,
}

impl Listener {
    /// Binds both sockets. Discovery is optional, so a failure to bind UDP is only a warning.
    pub async fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.set_send_buffer_size(SOCKET_BUFFER_BYTES)?;
        socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES)?;
        socket.bind(address)?;
        let tcp = socket.listen(LISTEN_BACKLOG)?;
        let discovery = UdpSocket::bind(tcp.local_addr()?).await;
        let warn = |error: &io::Error| tracing::warn!("Find servers will not list this server: UDP {address}: {error}");
        Ok(Self { tcp, discovery: discovery.inspect_err(warn).ok() })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.tcp.local_addr()
    }

    pub(crate) async fn accept(&self) -> (TcpStream, SocketAddr) {
        let (stream, address) = accept_with_retry(|| self.tcp.accept()).await;
        // This fails only if the peer has already gone, which the first read will detect.
        let _ = stream.set_nodelay(true);
        (stream, address)
    }

    /// Replies to discovery requests, and never returns. The server sends nothing unprompted.
    pub(crate) async fn answer_discovery(&self, beacon: impl Fn() -> Beacon) {
        let Some(socket) = &self.discovery else { return std::future::pending().await };
        let mut datagram = [0; MAX_DATAGRAM_BYTES];
        let mut limiter = RateLimiter::default();
        loop {
            let Ok((length, sender)) = socket.recv_from(&mut datagram).await else {
                tokio::time::sleep(RETRY_DELAY).await;
                continue;
            };
            if !limiter.try_acquire(DISCOVERY_QUOTA, 1) {
                // While this sleeps, the kernel drops the rest of a flood at no cost to the server.
                tokio::time::sleep(DISCOVERY_QUOTA.interval).await;
            } else if let Some(answer) = beacon().answer(&datagram[..length]) {
                // A client that gets no reply can ask again.
                let _ = socket.try_send_to(&answer, sender);
            }
        }
    }
}
