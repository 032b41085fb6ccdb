//! The server's mode-specific work outside a match, such as arena lobbies and Tower squads. The rest of the server
//! reaches it only through [`registry::Modes`].

mod arena;
pub(crate) mod registry;
mod tower;
