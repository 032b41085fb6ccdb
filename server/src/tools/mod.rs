//! The subcommands for people who make content.

pub mod catalogue;
mod figures;
pub mod simulate;
