//! The peer of a connection: the local player or a remote address.

use std::fmt;
use std::net::SocketAddr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    /// The player whose client hosts this server in its own process.
    Local,
    Remote(SocketAddr),
}

impl fmt::Display for Peer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Local => formatter.write_str("this device"),
            Self::Remote(address) => address.fmt(formatter),
        }
    }
}
