//! The pause menu and the settings.

pub(crate) mod mutes;
pub(crate) mod pause;
pub(crate) mod remap;
pub(crate) mod settings;
