//! Sockets and the task that serves each connection.

pub(crate) mod connection;
pub(crate) mod listener;
pub(crate) mod peer;
