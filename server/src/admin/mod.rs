//! Administration of a server: backups, the admin socket, and health and metrics over HTTP.

#[cfg(feature = "cli")]
pub(crate) mod automatic_backups;
// `backup` is built without the `cli` feature, because other crates' tests call it.
pub mod backup;
#[cfg(feature = "cli")]
pub mod client;
#[cfg(feature = "cli")]
mod cosmetics;
#[cfg(feature = "cli")]
pub mod health;
#[cfg(feature = "cli")]
pub(crate) mod http;
#[cfg(feature = "cli")]
mod invoices;
#[cfg(feature = "cli")]
pub(crate) mod server;
#[cfg(feature = "cli")]
mod table;
