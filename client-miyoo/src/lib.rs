//! The Blackthorn client. `ARCHITECTURE.md` says how the modules fit together.

pub mod app;
pub mod audio;
pub mod battery;
pub mod dev;
pub mod gfx;
pub mod input;
pub mod modes;
pub mod net;
pub mod offline;
pub mod packs;
pub mod platform;
pub mod saves;
pub mod world;

mod screens;
mod timer;
mod ui;
