//! What characters own: items, currency, animals, and counts of supplies and crates.

pub mod animals;
pub mod items;
pub mod ledger;
pub mod pouch;
pub mod prizes;
pub mod stock;
