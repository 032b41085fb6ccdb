//! The server's listening sockets: TCP for players, and UDP on the same port for LAN discovery.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use protocol::Beacon;
use tokio::net::{TcpListener, TcpSocket, TcpStream, UdpSocket};

use crate::allowance::{Allowance, Rate};

/// The delay after a socket error. The usual cause is a lack of file descriptors, which an immediate retry won't fix.
const REST: Duration = Duration::from_millis(100);
/// The number of connections that the kernel queues until they are accepted.
const WAITING: u32 = 1024;
/// The kernel's buffer size per connection and direction. By default a client that never reads could hold megabytes.
const SOCKET_BUFFER: u32 = 32 * 1024;

/// The rate limit on discovery replies. It covers all addresses together, because a UDP source address can be forged.
const ANSWERS: Rate = Rate { burst: 50, pause: Duration::from_millis(20) };

/// Calls `accept` until it succeeds, logging each error and pausing after it.
pub(crate) async fn next<T, Accepting: Future<Output = io::Result<T>>>(accept: impl Fn() -> Accepting) -> T {
    loop {
        match accept().await {
            Ok(connection) => return connection,
            Err(error) => tracing::warn!("cannot accept a connection: {error}"),
        }
        tokio::time::sleep(REST).await;
    }
}

pub struct Doorway {
    players: TcpListener,
    seekers: Option<UdpSocket>,
}

impl Doorway {
    /// Binds both sockets. Discovery is optional, so a failure to bind UDP is only a warning.
    pub async fn open(address: SocketAddr) -> io::Result<Self> {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.set_send_buffer_size(SOCKET_BUFFER)?;
        socket.set_recv_buffer_size(SOCKET_BUFFER)?;
        socket.bind(address)?;
        let players = socket.listen(WAITING)?;
        let seekers = UdpSocket::bind(players.local_addr()?).await;
        let warn = |error: &io::Error| tracing::warn!("Find servers will not list this server: UDP {address}: {error}");
        Ok(Self { players, seekers: seekers.inspect_err(warn).ok() })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.players.local_addr()
    }

    pub(crate) async fn accept(&self) -> (TcpStream, SocketAddr) {
        let (stream, address) = next(|| self.players.accept()).await;
        // This fails only if the peer has already gone, which the first read will detect.
        let _ = stream.set_nodelay(true);
        (stream, address)
    }

    /// Replies to discovery requests, and never returns. The server sends nothing unprompted.
    pub(crate) async fn answer_seekers(&self, beacon: impl Fn() -> Beacon) {
        let Some(socket) = &self.seekers else { return std::future::pending().await };
        let (mut datagram, mut answers) = ([0; 256], Allowance::default());
        loop {
            let Ok((length, seeker)) = socket.recv_from(&mut datagram).await else {
                tokio::time::sleep(REST).await;
                continue;
            };
            if !answers.spend(ANSWERS, 1) {
                // While this sleeps, the kernel drops the rest of a flood at no cost to the server.
                tokio::time::sleep(ANSWERS.pause).await;
            } else if let Some(answer) = beacon().answer(&datagram[..length]) {
                // A client that gets no reply can ask again.
                let _ = socket.try_send_to(&answer, seeker);
            }
        }
    }
}
