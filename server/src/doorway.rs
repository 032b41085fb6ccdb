//! A server's sockets: TCP for players, and UDP on the same port for those who are looking for it.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use protocol::Beacon;
use tokio::net::{TcpListener, TcpStream, UdpSocket};

/// After a socket error. Most likely files have run out, which trying at once will not mend.
const REST: Duration = Duration::from_millis(100);

pub struct Doorway {
    players: TcpListener,
    seekers: Option<UdpSocket>,
}

impl Doorway {
    /// Being found is a convenience, so only failing to serve is an error.
    pub async fn open(address: SocketAddr) -> io::Result<Self> {
        let players = TcpListener::bind(address).await?;
        let seekers = UdpSocket::bind(players.local_addr()?).await;
        let warn = |error: &io::Error| tracing::warn!("Find servers will not list this server: UDP {address}: {error}");
        Ok(Self { players, seekers: seekers.inspect_err(warn).ok() })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.players.local_addr()
    }

    pub(crate) async fn accept(&self) -> (TcpStream, SocketAddr) {
        loop {
            match self.players.accept().await.and_then(|it| it.0.set_nodelay(true).map(|()| it)) {
                Ok(player) => return player,
                Err(error) => tracing::warn!("cannot accept a connection: {error}"),
            }
            tokio::time::sleep(REST).await;
        }
    }

    /// Never returns. The server only ever answers.
    pub(crate) async fn answer_seekers(&self, beacon: impl Fn() -> Beacon) {
        let Some(socket) = &self.seekers else { return std::future::pending().await };
        let mut datagram = [0; 256];
        loop {
            let Ok((length, seeker)) = socket.recv_from(&mut datagram).await else {
                tokio::time::sleep(REST).await;
                continue;
            };
            if let Some(answer) = beacon().answer(&datagram[..length]) {
                // A seeker who gets no answer can ask again.
                let _ = socket.try_send_to(&answer, seeker);
            }
        }
    }
}
