//! Connects to a server over TCP, without blocking a frame.

use std::io::ErrorKind;
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use crate::net::transport::{Address, OpenedStream, PendingConnection};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The timeout for a reconnection. TCP retries after one second and then after two more, so a fresh attempt notices a
/// restored network sooner.
const RECONNECT_TIMEOUT: Duration = Duration::from_millis(900);

/// Connects and reconnects to one server over TCP.
pub(crate) struct Connector {
    pub address: Address,
    /// The socket address that first worked. It is cached because a DNS lookup hangs for as long as the Wi-Fi is down.
    resolved: Arc<OnceLock<SocketAddr>>,
    attempts: u32,
}

impl Connector {
    /// The number of connection attempts between two lookups of the host name, which is repeated in case the server has
    /// moved. The count carries on from one outage to the next. This many attempts take longer than any run's
    /// reconnection grace period, so a lookup that hangs seldom delays the return to a run.
    const ATTEMPTS_PER_LOOKUP: u32 = 300;

    pub fn new(address: Address) -> Self {
        Self { address, resolved: Arc::default(), attempts: 0 }
    }

    /// Resolves and connects on a thread, because either can take seconds.
    pub fn connect(&mut self) -> PendingConnection {
        self.attempts += 1;
        if self.attempts.is_multiple_of(Self::ATTEMPTS_PER_LOOKUP) {
            self.resolved = Arc::default();
        }
        let (sender, pending) = mpsc::channel();
        let address = self.address.clone();
        let resolved = self.resolved.clone();
        std::thread::spawn(move || sender.send(connect_tcp(&address, &resolved).map(OpenedStream::new)));
        pending
    }
}

fn connect_tcp(address: &Address, resolved: &OnceLock<SocketAddr>) -> Result<TcpStream, String> {
    let Address { host, port } = address;
    let (candidates, timeout) = match resolved.get() {
        Some(&known) => (vec![known], RECONNECT_TIMEOUT),
        None => ((host.as_str(), *port).to_socket_addrs().into_iter().flatten().collect(), CONNECT_TIMEOUT),
    };
    let mut outcome = Err(format!(
        "The name {host} could not be found. Check its spelling and the Wi-Fi, or enter the numeric address."
    ));
    for candidate in candidates {
        let stream = TcpStream::connect_timeout(&candidate, timeout);
        let stream =
            stream.and_then(|stream| stream.set_nodelay(true).and(stream.set_nonblocking(true)).map(|()| stream));
        outcome = stream.map_err(|error| match error.kind() {
            ErrorKind::ConnectionRefused => {
                format!("No server is running at {address}. Check the address and the port, or start the server.")
            }
            ErrorKind::TimedOut => format!("Nothing answers at {address}. Check the address and the Wi-Fi."),
            _ => format!("{address} cannot be reached: {}. Check the Wi-Fi, or play offline.", error.kind()),
        });
        if outcome.is_ok() {
            resolved.get_or_init(|| candidate);
            break;
        }
    }
    outcome
}
