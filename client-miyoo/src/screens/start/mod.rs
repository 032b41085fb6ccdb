//! The screens before the town: title, connecting, accounts and characters.

pub(crate) mod account;
pub(crate) mod characters;
pub(crate) mod connecting;
pub(crate) mod create;
pub(crate) mod edit_character;
pub(crate) mod logged_out;
pub(crate) mod losses;
pub(crate) mod server_browser;
pub(crate) mod title;
