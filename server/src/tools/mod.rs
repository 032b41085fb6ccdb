//! Subcommands that are tools for content, balance and testing, and that start no server.

pub mod catalogue;
mod climbs;
mod contests;
mod figures;
pub mod simulate;
pub mod verify;
