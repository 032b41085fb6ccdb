//! The pause menu and the settings.

pub(crate) mod mutes;
pub(crate) mod pause;
mod remap;
pub(crate) mod settings;
mod view;
