//! Input: the buttons, their bindings, and presses and repeats.

pub mod bindings;
pub mod button;
pub(crate) mod state;
