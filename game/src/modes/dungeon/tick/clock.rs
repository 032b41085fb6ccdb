//! A dungeon's timed events.

use crate::mode::Effects;
use crate::modes::dungeon::objective::Objective;
use crate::modes::dungeon::world::{TICKS_PER_MINUTE, World};

/// Opens the exits, or warns that one minute is left, if this is the tick for it.
pub(crate) fn run_timed_events(world: &mut World, objective: &mut dyn Objective, effects: &mut Effects) {
    let now = world.sim.now;
    if now == world.rules.ruleset.exits_open.0.max(1) {
        for level in &mut world.levels {
            level.open_exits(&mut world.sim);
        }
        objective.on_exits_opened(world, effects);
    } else if now + TICKS_PER_MINUTE == world.rules.deadline && world.rules.shows_clock {
        objective.on_last_minute(world, effects);
    }
}
