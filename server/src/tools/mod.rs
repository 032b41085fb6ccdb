//! The subcommands that need no server.

pub mod catalogue;
mod climbs;
mod contests;
mod figures;
pub mod simulate;
pub mod verify;
