//! Tests of what shapes a portal run: builds, the collapse, quests, special rooms and vows.

mod builds;
mod collapse;
mod escape;
mod quests;
mod special_rooms;
mod vows;

use protocol::CollapseSchedule;

use super::*;

impl TestRun {
    /// Moves the clock to the tick before a stage begins, and runs that tick.
    fn skip_to_stage(&mut self, stage: u8) {
        let world = &mut self.dungeon.world;
        world.sim.now = world.rules.collapse.unwrap().start_of(stage) - 1;
        self.hold(Controls::NONE, 2);
    }

    fn level(&mut self) -> &mut Level {
        &mut self.dungeon.world.levels[0]
    }

    fn press(&mut self, button: Controls) {
        self.hold(button, 1);
        self.hold(Controls::NONE, 1);
    }
}
