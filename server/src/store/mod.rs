//! Persistence: the SQLite store. Each public function of these modules is one job for [`Store::call`].

pub mod accounts;
pub mod arena;
pub mod backup;
pub mod db;
mod handle;
mod items;
mod ledger;
pub mod runs;
#[cfg(test)]
mod tests;
pub mod tower;
pub mod town;

pub use db::tx::StoreError;
pub(crate) use db::tx::{Tx, refuse};
pub use db::{Database, OpenOutcome, StorageKind};
pub(crate) use handle::Store;
pub use handle::WriterMode;
pub(crate) use protocol::RunId;

/// The id of a climb: one squad's run up the Tower. Each of its battles has its own `RunId`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClimbId(pub i64);
