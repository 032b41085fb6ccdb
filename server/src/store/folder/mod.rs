//! The data folder: the names of its files, its lock, and auditing, comparing and copying a database file.

pub mod audit;
pub mod copies;
pub mod hand_edits;
pub mod layout;
pub mod lock;
pub mod position;
pub mod summary;
