//! What is sent outside a run: characters, items, shops, parties and chat, worded for display.

pub(crate) mod cards;
pub(crate) mod market;
pub(crate) mod profile;
pub(crate) mod social;
