//! A hidden deadline: the roof collapses on a random tick, and rubble falls until then.

use protocol::{Angle, TILE};

use crate::content::TICK_RATE;
use crate::core::rng::{Rng, RngStream, Seed};
use crate::modes::dungeon::level::visual_effects::Fx;
use crate::modes::dungeon::world::World;

/// The time at the start in which the roof never falls.
pub(crate) const SAFE_TICKS: u32 = 30 * TICK_RATE;
/// The mean time between falls of rubble near each hero. It reveals nothing about the deadline.
const MEAN_RUBBLE_INTERVAL_TICKS: u32 = 11 * TICK_RATE;
/// The mean time between falls of rubble near each hero once the deadline has passed.
const COLLAPSE_RUBBLE_INTERVAL_TICKS: u32 = 3;
/// How far from a hero rubble falls, in world units.
const RUBBLE_DISTANCE: i32 = 2 * TILE;

/// Rolls the tick on which the roof collapses. After `SAFE_TICKS`, every tick has the same chance of being the last, so
/// the rest of the time has a geometric distribution. The whole has a mean of `mean_seconds`, if that is longer.
pub(crate) fn roll_collapse_tick(mean_seconds: u16, seed: Seed) -> u32 {
    let mut rng = Rng::new(seed, RngStream::Deadline);
    let mean_ticks = (u32::from(mean_seconds) * TICK_RATE).saturating_sub(SAFE_TICKS);
    let mut tick = SAFE_TICKS + 1;
    while tick < u32::MAX && rng.below(mean_ticks) != 0 {
        tick += 1;
    }
    tick
}

/// Shows harmless falling rubble, at random, near each hero who is playing and not downed. Call it on every tick.
pub(super) fn drop_rubble(World { rules, sim, levels, heroes, .. }: &mut World) {
    let interval = if sim.now < rules.deadline { MEAN_RUBBLE_INTERVAL_TICKS } else { COLLAPSE_RUBBLE_INTERVAL_TICKS };
    for hero in heroes.iter().filter(|hero| hero.is_up()) {
        if sim.ai_rng.below(interval) == 0 {
            let spot = hero.body.position + Angle(sim.ai_rng.below(256) as u8).vector(RUBBLE_DISTANCE);
            levels[usize::from(hero.depth)].visuals.spawn_effect(Fx::new("fx.rubble", "rumble"), spot, sim);
        }
    }
}
