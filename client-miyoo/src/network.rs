//! Reaching a server: addresses, and streams that never block the frame.

use std::fmt;
use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv6Addr, SocketAddr, TcpStream, ToSocketAddrs};
use std::str::FromStr;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use protocol::DEFAULT_PORT;

use crate::finder::Search;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// TCP waits a second before it asks again, and then two. Starting over notices a returning link sooner.
const RECONNECT_TIMEOUT: Duration = Duration::from_millis(900);

/// A host and a port, in one spelling, so that a server's key is remembered under one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    host: String,
    port: u16,
}

impl Address {
    /// At most `longest` letters of it.
    pub fn shortened(&self, longest: usize) -> String {
        let text = self.to_string();
        if text.len() > longest { format!("{}…", &text[..longest - 1]) } else { text }
    }
}

impl From<SocketAddr> for Address {
    fn from(address: SocketAddr) -> Self {
        Self { host: address.ip().to_string(), port: address.port() }
    }
}

impl FromStr for Address {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_ascii_lowercase();
        if let Ok(SocketAddr::V6(address)) = text.parse() {
            return Ok(SocketAddr::V6(address).into());
        }
        if let Ok(ip) = text.trim_matches(['[', ']']).parse::<Ipv6Addr>() {
            return Ok(Self { host: ip.to_string(), port: DEFAULT_PORT });
        }
        let (host, port) = text.split_once(':').map_or((text.as_str(), None), |(host, port)| (host, Some(port)));
        if host.is_empty() || !host.chars().all(|letter| letter.is_ascii_alphanumeric() || ".-_".contains(letter)) {
            return Err("An address looks like 192.168.1.20 or example.org:7420.".into());
        }
        if host.chars().all(|letter| letter.is_ascii_digit() || letter == '.')
            && host.parse::<std::net::Ipv4Addr>().is_err()
        {
            return Err("A numeric address is four numbers from 0 to 255, such as 192.168.1.20.".into());
        }
        let port = port.map_or(Some(DEFAULT_PORT), |port| port.parse().ok().filter(|&port| port > 0));
        Ok(Self { host: host.into(), port: port.ok_or("The port after the colon is a number from 1 to 65535.")? })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.port, self.host.contains(':')) {
            (DEFAULT_PORT, _) => formatter.write_str(&self.host),
            (port, true) => write!(formatter, "[{}]:{port}", self.host),
            (port, false) => write!(formatter, "{}:{port}", self.host),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// The server inside this process.
    Offline,
    /// The same, open to the local network.
    Host,
    Server(Address),
}

/// Answers `WouldBlock` instead of waiting.
pub trait Stream: Read + Write + Send {}
impl<T: Read + Write + Send> Stream for T {}

pub struct Opened {
    pub stream: Box<dyn Stream>,
    /// Something that the player should know about how it went.
    pub news: Option<String>,
    /// What the offline world has lost to damage, in paragraphs.
    pub losses: Vec<String>,
    /// Where friends can join, when hosting.
    pub hosted_at: Option<Address>,
}

impl Opened {
    pub fn new(stream: impl Stream + 'static) -> Self {
        Self { stream: Box::new(stream), news: None, losses: Vec::new(), hosted_at: None }
    }
}

/// Will hold a stream, or the player's explanation of why there is none.
pub type Dialling = Receiver<Result<Opened, String>>;

/// How the game reaches servers. Tests give it one made of pipes.
pub trait Network {
    fn dial(&mut self, target: &Target) -> Dialling;

    /// Asks who is serving on the local network.
    fn search(&mut self) -> Search {
        mpsc::channel().1
    }

    /// A value to add to a match's seed, which no server can foresee.
    fn chance(&mut self) -> Option<[u8; 32]> {
        let mut value = [0; 32];
        getrandom::fill(&mut value).ok().map(|()| value)
    }

    /// Frees whatever dialling has started.
    fn hang_up(&mut self) {}
}

/// Dials one server, as often as need be.
pub struct Dialler {
    pub address: Address,
    /// Where it was first reached. Looking a name up again would hang for as long as the Wi-Fi is away.
    reached: Arc<OnceLock<SocketAddr>>,
    redials: u32,
}

impl Dialler {
    /// After this many tries, which outlast any run's grace, it starts from the name again in case the server has moved.
    const THOROUGH: u32 = 300;

    pub fn new(address: Address) -> Self {
        Self { address, reached: Arc::default(), redials: 0 }
    }

    /// Resolves and connects on a thread, because either can take seconds.
    pub fn dial(&mut self) -> Dialling {
        self.redials += 1;
        if self.redials.is_multiple_of(Self::THOROUGH) {
            self.reached = Arc::default();
        }
        let ((sender, dialling), address, reached) = (mpsc::channel(), self.address.clone(), self.reached.clone());
        std::thread::spawn(move || sender.send(connect(&address, &reached).map(Opened::new)));
        dialling
    }
}

fn connect(address: &Address, reached: &OnceLock<SocketAddr>) -> Result<TcpStream, String> {
    let Address { host, port } = address;
    let (candidates, timeout) = match reached.get() {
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
            reached.get_or_init(|| candidate);
            break;
        }
    }
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_one_spelling_and_a_wrong_one_says_why() {
        let spell = |text: &str| text.parse::<Address>().map(|address| address.to_string());
        for (text, spelt) in [
            (" Pi.Local:7420 ", "pi.local"),
            ("10.0.0.2:99", "10.0.0.2:99"),
            ("[::1]:99", "[::1]:99"),
            ("[::1]", "::1"),
        ] {
            assert_eq!(spell(text).as_deref(), Ok(spelt));
            assert_eq!(spell(spelt).as_deref(), Ok(spelt));
        }
        for (text, hint) in [
            ("", "looks like"),
            ("a b", "looks like"),
            ("10.0.2", "four numbers"),
            ("pi:", "port"),
            ("pi:70000", "port"),
        ] {
            assert!(spell(text).unwrap_err().contains(hint), "{text}");
        }
    }
}
