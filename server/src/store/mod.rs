//! Everything that outlives the process. Each public function of these modules is one job for [`Store::call`].

pub mod accounts;
mod backups;
pub mod cards;
pub mod characters;
mod columns;
mod database;
mod items;
mod ledger;
pub mod notices;
pub mod queues;
pub mod replays;
pub mod requests;
pub mod results;
pub mod runs;
pub mod stash;
#[cfg(test)]
mod tests;
mod tx;
mod worker;

pub use database::{Database, Medium};
pub use tx::StoreError;
pub(crate) use tx::{Tx, refuse};
pub(crate) use worker::Store;
pub use worker::Writer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunId(pub i64);
