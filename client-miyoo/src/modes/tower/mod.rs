//! The Tower: its screens, and the side view of a battle.

pub(crate) mod autoplay;
pub(crate) mod screens;
pub(crate) mod state;
pub mod view;
