//! The server's command line: the configuration file, the data folder and the serving process.

pub mod config;
pub mod data_dir;
pub mod serve;
mod updates;
