//! The list of each mode's autoplay and benchmark scene.

use super::autoplay::mode::ModeAutoplay;
use super::bench::scene::BenchScene;
use super::{arena, candy, tower};

pub(super) const MODE_SCENES: &[BenchScene] = &[tower::SCENE, candy::SCENE];

pub(super) fn new_mode_autoplays() -> Vec<Box<dyn ModeAutoplay>> {
    vec![Box::<tower::TowerAutoplay>::default(), Box::new(arena::ArenaAutoplay), Box::<candy::CandyAutoplay>::default()]
}
