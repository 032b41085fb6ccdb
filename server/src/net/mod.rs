//! Sockets and the task that serves each connection.

pub(crate) mod close_reason;
pub(crate) mod connection;
pub(crate) mod listener;
pub(crate) mod peer;
pub(crate) mod stream;
pub(crate) mod transport;
