//! The Blackthorn client. `ARCHITECTURE.md` says how the modules fit together.

pub mod app;
pub mod art;
pub mod audio;
pub mod battery;
pub mod bench;
pub mod booth;
pub mod button;
mod effects;
pub mod field;
pub mod finder;
pub mod layout;
pub mod local;
pub mod logging;
pub mod network;
mod pacer;
mod pad;
pub mod platform;
pub mod render;
pub mod run;
pub mod saves;
pub mod scene;
pub mod script;
pub mod session;

mod screens;
pub mod theatre;
mod ui;
