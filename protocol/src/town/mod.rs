//! What is sent outside a run: the profile, shops, portals, parties, chat and results, worded for display.

pub(crate) mod campaign;
pub(crate) mod chat;
pub(crate) mod cosmetics;
pub(crate) mod journal;
pub(crate) mod market;
pub(crate) mod party;
pub(crate) mod payments;
pub(crate) mod portal;
pub(crate) mod profile;
pub(crate) mod report;
pub(crate) mod services;
