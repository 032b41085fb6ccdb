//! Backups of the database file, and recovery from them.

pub mod archive;
pub(super) mod mirror;
pub(super) mod recovery;
pub mod restore;
mod services;
