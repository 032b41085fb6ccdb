//! `Network`: what the platform provides for reaching servers, with streams that never block a frame.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};

pub use super::address::Address;
use crate::net::discovery::DiscoveryReceiver;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ServerTarget {
    /// The server inside this process.
    Offline,
    /// The server inside this process, open to the local network.
    Host,
    Server(Address),
}

/// A non-blocking byte stream: it returns `WouldBlock` instead of waiting.
pub trait Stream: Read + Write + Send {}
impl<T: Read + Write + Send> Stream for T {}

pub struct OpenedStream {
    pub stream: Box<dyn Stream>,
    /// A notice for the player, such as that the offline world was repaired.
    pub notice: Option<String>,
    /// Paragraphs that describe what the offline world has lost to database damage.
    pub data_losses: Vec<String>,
    /// The address at which friends can join, when hosting.
    pub hosted_at: Option<Address>,
}

impl OpenedStream {
    pub fn new(stream: impl Stream + 'static) -> Self {
        Self { stream: Box::new(stream), notice: None, data_losses: Vec::new(), hosted_at: None }
    }
}

/// A connection attempt. It yields a stream, or an error message for the player.
pub type PendingConnection = Receiver<Result<OpenedStream, String>>;

/// The client's access to servers. Tests implement it with in-memory pipes.
pub trait Network {
    fn connect(&mut self, target: &ServerTarget) -> PendingConnection;

    /// Starts a search for servers on the local network.
    fn discover(&mut self) -> DiscoveryReceiver {
        mpsc::channel().1
    }

    /// Returns a random contribution to a match's seed, which no server can predict, or `None` if the platform has no
    /// source of randomness.
    fn seed_contribution(&mut self) -> Option<[u8; 32]>;

    /// Releases whatever `connect` has started.
    fn disconnect(&mut self) {}
}
