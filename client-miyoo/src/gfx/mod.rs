//! Graphics: the draw list, the software renderer, the sprite atlas and short-lived effects.

pub mod atlas;
pub mod draw_list;
pub(crate) mod effects;
pub mod render;
pub mod rng;
