//! Administration of a server: backups, the admin socket, and health and metrics over HTTP.

#[cfg(feature = "cli")]
pub(crate) mod automatic_backups;
// Other crates' tests call this, and it needs no optional dependency.
pub mod backup;
#[cfg(feature = "cli")]
pub mod client;
#[cfg(feature = "cli")]
pub(crate) mod http;
#[cfg(feature = "cli")]
pub(crate) mod server;
