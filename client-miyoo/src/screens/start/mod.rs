//! The screens before the town: title, connecting, accounts and characters.

pub(crate) mod account;
mod character_card;
pub(crate) mod characters;
pub(crate) mod connecting;
pub(crate) mod create;
mod edit_character;
pub(crate) mod logged_out;
pub(crate) mod losses;
mod server_browser;
pub(crate) mod title;
