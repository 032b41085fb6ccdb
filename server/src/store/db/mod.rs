//! The SQLite connection: its schema and checksums, a job's transaction, and how values are stored in columns.

pub(super) mod checks;
pub(super) mod checksum;
pub(super) mod columns;
mod fat_vfs;
pub mod idempotency;
pub(super) mod schema;
pub(super) mod tx;
