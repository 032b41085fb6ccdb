//! What a server's owner has around the game: a file of settings, the serving process, its socket and its monitor.

pub mod admin;
pub mod config;
pub mod data_dir;
mod monitor;
pub(crate) mod office;
pub mod serve;
pub mod upkeep;
