//! Persistence: the SQLite store. A job is a closure that is passed to [`Store::call`]. It receives a [`Tx`], and calls
//! one or more of the functions here with it. In this module, a "world" is everything that one server has saved.
//!
//! The layers, lowest first: `db` (transactions and columns), `inventory` (what characters own), the jobs (`accounts`,
//! `town`, `campaign`, `cosmetics`, `payments`, `runs` and the modes), `folder` (the files on disk), `backup`, and
//! `writer`, which opens a folder and runs the jobs. Shared code reaches a mode only through `registry`.

pub mod accounts;
pub mod arena;
pub mod backup;
pub mod campaign;
pub mod cosmetics;
pub mod db;
mod error;
mod folder;
mod inventory;
pub mod payments;
mod refusal;
mod registry;
pub mod runs;
#[cfg(test)]
mod tests;
pub mod tower;
pub mod town;
mod writer;

pub use backup::recovery::OpenOutcome;
pub(crate) use db::tx::Tx;
pub use error::StoreError;
pub use folder::layout::has_world;
pub use folder::lock::StorageKind;
pub(crate) use refusal::StoreRefusal;
pub use registry::Activity;
pub use tower::ClimbId;
pub use writer::database::Database;
pub(crate) use writer::handle::Store;
pub use writer::handle::WriterMode;
