//! Graphics: the draw list, the software renderer, the sprite atlas and particles.

pub mod atlas;
pub mod draw_list;
pub(crate) mod effects;
pub mod render;
pub mod rng;
