//! Persistence: the SQLite store. Each public function of these modules is one job for [`Store::call`].

pub mod accounts;
pub mod arena;
pub mod bounties;
pub mod cards;
pub mod characters;
pub mod codex;
mod columns;
pub mod db;
pub mod draws;
pub mod forge;
mod handle;
mod items;
mod ledger;
pub mod notices;
pub mod perks;
pub mod queues;
pub mod replays;
pub mod requests;
pub mod results;
pub mod roster;
pub mod runs;
pub mod sanctions;
pub mod stash;
#[cfg(test)]
mod tests;
pub mod tower;
pub mod trade;
mod tx;
mod worker;

pub use db::{Database, OpenOutcome, StorageKind};
pub(crate) use handle::Store;
pub use handle::WriterMode;
pub(crate) use protocol::RunId;
pub use tx::StoreError;
pub(crate) use tx::{Tx, refuse};

/// The id of a climb: one squad's run up the Tower. Each of its battles has its own `RunId`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClimbId(pub i64);
