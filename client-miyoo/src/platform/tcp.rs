//! Connects to a server over TCP, without blocking a frame.

use std::io::ErrorKind;
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::atomic::{AtomicU32, Ordering};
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
    /// The number of attempts since the last one that succeeded.
    attempts: Arc<AtomicU32>,
}

impl Connector {
    /// The number of failed attempts in a row after which the host name is looked up again, in case the server has
    /// moved. They take longer than any run's reconnection grace period, so a lookup that hangs cannot cost a run.
    const ATTEMPTS_PER_LOOKUP: u32 = 300;

    pub fn new(address: Address) -> Self {
        Self { address, resolved: Arc::default(), attempts: Arc::default() }
    }

    /// Resolves and connects on a thread, because either can take seconds.
    pub fn connect(&mut self) -> PendingConnection {
        let attempt = self.attempts.fetch_add(1, Ordering::Relaxed) + 1;
        if attempt.is_multiple_of(Self::ATTEMPTS_PER_LOOKUP) {
            self.resolved = Arc::default();
        }
        let (sender, pending) = mpsc::channel();
        let address = self.address.clone();
        let resolved = self.resolved.clone();
        let attempts = self.attempts.clone();
        std::thread::spawn(move || {
            let stream =
                connect_tcp(&address, &resolved, Blocking::No).inspect(|_| attempts.store(0, Ordering::Relaxed));
            sender.send(stream.map(OpenedStream::new))
        });
        pending
    }
}

/// Resolves and connects on this thread, and returns a stream that blocks.
pub(super) fn connect_blocking(address: &Address) -> Result<TcpStream, String> {
    connect_tcp(address, &OnceLock::new(), Blocking::Yes)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Blocking {
    Yes,
    No,
}

fn connect_tcp(address: &Address, resolved: &OnceLock<SocketAddr>, blocking: Blocking) -> Result<TcpStream, String> {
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
        let stream = stream.and_then(|stream| {
            stream.set_nodelay(true).and(stream.set_nonblocking(blocking == Blocking::No)).map(|()| stream)
        });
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

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn attempts_that_succeed_never_cause_another_lookup() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let mut connector = Connector::new(Address { host: "127.0.0.1".into(), port });
        let first_lookup = connector.resolved.clone();
        for _ in 0..Connector::ATTEMPTS_PER_LOOKUP {
            assert!(connector.connect().recv().unwrap().is_ok());
            listener.accept().unwrap();
        }
        assert!(Arc::ptr_eq(&connector.resolved, &first_lookup));
    }
}
