//! Networking: the transport, the session with a server, and the search for servers.

pub(crate) mod address;
mod connection;
pub mod discovery;
pub mod session;
pub mod transport;
pub mod updater;
