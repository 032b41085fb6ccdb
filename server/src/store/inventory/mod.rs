//! What characters own: items, currency, counted stock and animals. Every job changes them through these modules.

pub mod animals;
pub mod items;
pub mod ledger;
pub mod prizes;
pub mod stock;
