//! What a character keeps between runs, as cards: display-ready descriptions whose text the server writes, so that a
//! client needs no content tables.

pub(crate) mod animal;
pub(crate) mod character;
pub(crate) mod codex;
pub(crate) mod currency;
pub(crate) mod item;
