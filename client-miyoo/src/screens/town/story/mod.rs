//! The story in town: what keepers say, and the illustrated scenes.

pub(super) mod keepers;
pub(super) mod prologue;
pub(super) mod scene;
pub(crate) mod talk;
mod typewriter;
