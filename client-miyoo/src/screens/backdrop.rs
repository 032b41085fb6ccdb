//! What is drawn behind the screens: the title backdrop, or the town or dungeon.

use rand::RngExt;

use super::context::Context;
use crate::gfx::draw_list::{Layer, Primitive, VIEW};
use crate::gfx::rng::{Rng, coin_flip};
use crate::ui::Painter;
use crate::ui::colour::{AETHER, CREAM};

const PARTICLE_COUNT: usize = 24;

/// Draws the title backdrop and its rising particles.
pub(crate) fn draw_title(ui: &mut Painter) {
    let world = &mut ui.draw_list.world;
    world.push(Layer::Ground, (0, 0), Primitive::Tile(ui.atlas.sprite("title.backdrop").nth(0)));
    let mut rng = Rng::new(1);
    for _ in 0..PARTICLE_COUNT {
        let ms_per_pixel = rng.random_range(70..160_u32);
        let head_start = rng.random_range(0..1000_u32);
        let rise = ((ui.now_ms / ms_per_pixel).wrapping_add(head_start) % 150) as i32;
        let x = rng.random_range(0..VIEW.0) + (rise % 24 - 12).abs() / 3;
        let colour = if coin_flip(&mut rng) { CREAM } else { AETHER };
        world.push(Layer::Air, (x, VIEW.1 - rise), Primitive::Fill { colour, width: 1, height: 1 });
    }
}

/// Draws the town or dungeon, or the title backdrop if no snapshot has arrived.
pub(crate) fn draw_zone(ui: &mut Painter, context: &Context) {
    let replica = context.session.replica();
    if replica.zone().tick_rate > 0 {
        let in_town = context.session.profile.as_ref().filter(|_| replica.status().run.is_none());
        let scenery = in_town.map(|profile| &profile.campaign.scenery);
        context.world.draw(&mut ui.draw_list.world, replica, scenery, &context.saves.settings);
    } else {
        draw_title(ui);
    }
}
