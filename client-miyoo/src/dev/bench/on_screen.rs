//! Counts what a benchmark scene has on screen, to show that it is as heavy as it claims.

use protocol::{EnemyRank, Pose, Role};
use serde::Serialize;

use crate::app::App;
use crate::gfx::draw_list::{HEIGHT, Layer, Primitive, WIDTH};

/// Counts of what is on screen. Only the living are counted, and a boss does not count among the enemies.
#[derive(Default, Serialize)]
pub(super) struct OnScreenCounts {
    heroes: usize,
    enemies: usize,
    bosses: usize,
    particles: usize,
    lights: usize,
}

impl OnScreenCounts {
    /// Adds the counts of the app's current frame.
    pub fn add_frame(&mut self, app: &App) {
        let world = &app.draw_list().world;
        let replica = app.session().replica();
        let count = |is_wanted: fn(&Role) -> bool| {
            let living = app
                .client_world()
                .visible_things(replica)
                .filter(|(thing, it)| is_wanted(&it.role) && thing.pose != Pose::Die);
            let positions = living.map(|(thing, _)| app.client_world().to_screen(thing.position));
            positions.filter(|(x, y)| (0..WIDTH).contains(x) && (0..HEIGHT).contains(y)).count()
        };
        let bosses = count(|role| matches!(role, Role::Enemy { rank: EnemyRank::Boss { .. }, .. }));
        let particles = world
            .layer(Layer::Air)
            .iter()
            .filter(|it| matches!(it.primitive, Primitive::Particle { .. } | Primitive::Fill { width: ..3, .. }))
            .count();
        self.heroes += count(|role| *role == Role::Hero);
        self.enemies += count(|role| matches!(role, Role::Enemy { .. })) - bosses;
        self.bosses += bosses;
        self.particles += particles;
        self.lights += world.lights.len();
    }

    /// Returns the counts per frame, rounded to the nearest.
    pub fn mean_over(&self, frames: usize) -> Self {
        let mean = |total: usize| (2 * total / frames).div_ceil(2);
        Self {
            heroes: mean(self.heroes),
            enemies: mean(self.enemies),
            bosses: mean(self.bosses),
            particles: mean(self.particles),
            lights: mean(self.lights),
        }
    }
}
