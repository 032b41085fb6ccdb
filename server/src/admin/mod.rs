//! Administration of a running server: the admin socket, health and metrics over HTTP, and scheduled backups.

pub mod backup;
pub mod client;
pub(crate) mod http;
pub(crate) mod server;
