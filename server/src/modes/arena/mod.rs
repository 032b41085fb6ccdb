//! The arena's lobbies.

pub(crate) mod lobby;
pub(crate) mod lobby_orders;
