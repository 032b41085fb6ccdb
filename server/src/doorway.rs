//! A server's sockets: TCP for players, and UDP on the same port for those who are looking for it.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use protocol::Beacon;
use tokio::net::{TcpListener, TcpSocket, TcpStream, UdpSocket};

use crate::allowance::{Allowance, Rate};

/// After a socket error. Most likely files have run out, which trying at once will not mend.
const REST: Duration = Duration::from_millis(100);
/// Connections that the kernel holds until they are accepted.
const WAITING: u32 = 1024;
/// What the kernel holds for each player, each way. Left to itself it would give megabytes to one who never reads.
const SOCKET_BUFFER: u32 = 32 * 1024;

/// Answers to seekers, from all addresses together: a datagram's sender can be forged.
const ANSWERS: Rate = Rate { burst: 50, pause: Duration::from_millis(20) };

/// The next connection that `accept` manages to give.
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
    /// Being found is a convenience, so only failing to serve is an error.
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
        // This fails only for one that has already gone, which its first read will find.
        let _ = stream.set_nodelay(true);
        (stream, address)
    }

    /// Never returns. The server only ever answers.
    pub(crate) async fn answer_seekers(&self, beacon: impl Fn() -> Beacon) {
        let Some(socket) = &self.seekers else { return std::future::pending().await };
        let (mut datagram, mut answers) = ([0; 256], Allowance::default());
        loop {
            let Ok((length, seeker)) = socket.recv_from(&mut datagram).await else {
                tokio::time::sleep(REST).await;
                continue;
            };
            if !answers.spend(ANSWERS, 1) {
                // The kernel drops the rest of a flood for nothing.
                tokio::time::sleep(ANSWERS.pause).await;
            } else if let Some(answer) = beacon().answer(&datagram[..length]) {
                // A seeker who gets no answer can ask again.
                let _ = socket.try_send_to(&answer, seeker);
            }
        }
    }
}
