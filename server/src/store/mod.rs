//! Everything that outlives the process. Each public function of these modules is one job for [`Store::call`].

pub mod accounts;
pub mod archive;
pub mod arena;
mod audit;
mod backups;
pub mod bounties;
pub mod cards;
pub mod characters;
pub mod codex;
mod columns;
mod database;
pub mod draws;
mod fat;
pub mod forge;
mod items;
mod ledger;
pub mod notices;
pub mod perks;
pub mod queues;
pub mod replays;
pub mod requests;
pub mod results;
pub mod runs;
pub mod sanctions;
pub mod stash;
#[cfg(test)]
mod tests;
pub mod tower;
pub mod trade;
mod tx;
mod worker;

pub use database::{Database, Medium};
pub use fat::make_folder;
pub(crate) use protocol::RunId;
pub use tx::StoreError;
pub(crate) use tx::{Tx, refuse};
pub(crate) use worker::Store;
pub use worker::Writer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClimbId(pub i64);
