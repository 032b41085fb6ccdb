//! Subcommands that are tools for content, balance and testing, and that start no server.

pub mod content;
pub mod load;
pub mod simulate;
pub mod verify;
