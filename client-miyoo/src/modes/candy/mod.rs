//! Candy Cannon: its screen, and the view of a match.

pub(crate) mod screen;
pub mod view;
