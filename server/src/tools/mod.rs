//! The subcommands for people who make content.

pub mod catalogue;
mod climbs;
mod figures;
pub mod simulate;
