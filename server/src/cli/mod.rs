//! The server's command line and administration: configuration, the serving process, admin commands, metrics and
//! backups.

pub mod config;
pub mod data_dir;
pub mod serve;
