//! Networking: the transport, the connection, the session's state and LAN discovery.

pub(crate) mod address;
pub(crate) mod connection;
pub mod discovery;
pub mod session;
pub mod transport;
