//! The server's command line and administration: configuration, the serving process, admin commands, metrics and
//! backups.

pub mod admin;
pub mod config;
pub mod data_dir;
mod monitor;
pub(crate) mod office;
pub mod serve;
pub mod upkeep;
