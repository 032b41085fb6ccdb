//! All of Blackthorn's game rules. This crate does no I/O, reads no clock and uses no floats, so a world is a pure
//! function of its seed, content, roster and inputs.

pub mod core;
pub mod mode;
pub mod modes;
pub mod progression;
pub mod sim;

pub use content;
