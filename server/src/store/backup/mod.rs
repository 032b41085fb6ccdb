//! Backups of the database file, and recovery from them.

pub mod archive;
pub(crate) mod copies;
pub(crate) mod mirror;
pub(crate) mod recovery;
pub mod restore;
