//! Tests that a dungeon calls its objective's hooks, and obeys them.

use std::sync::mpsc::{Sender, channel};

use super::*;
use crate::content::{PortalTier, Ruleset};
use crate::modes::dungeon::objective::RevealTiming;
use crate::modes::dungeon::world::digest_fields;

/// An objective that reports each hook that is called, and ends every hero's run on one tick.
struct Probe {
    calls: Sender<&'static str>,
    ends_at: u32,
}

digest_fields!(Probe { ends_at } except { calls });

impl Objective for Probe {
    fn title(&self, _ruleset: &Ruleset, _portal: &PortalTier) -> String {
        String::new()
    }

    fn on_last_minute(&mut self, _world: &mut World, _effects: &mut Effects) {}

    fn before_gameplay(&mut self, _world: &mut World, _effects: &mut Effects) {
        self.calls.send("before gameplay").unwrap();
    }

    fn forced_outcome(&self, world: &World, _hero: &Hero) -> Option<RunOutcome> {
        (world.sim.now == self.ends_at).then(|| died("A test"))
    }

    fn on_run_ended(&mut self, _hero: &Hero, result: RunResult, _effects: &mut Effects) -> RevealTiming {
        assert_eq!(result.outcome, died("A test"));
        self.calls.send("run ended").unwrap();
        RevealTiming::Now
    }

    fn on_hero_left(&mut self, _seat: Seat, _effects: &mut Effects) {
        self.calls.send("hero left").unwrap();
    }

    fn after_gameplay(&mut self, _world: &mut World, _effects: &mut Effects) {
        self.calls.send("after gameplay").unwrap();
    }

    fn is_over(&self, _world: &World) -> bool {
        false
    }
}

#[test]
fn an_objective_can_end_a_run_and_alone_decides_what_the_server_hears() {
    let mut run = TestRun::new();
    let (calls, called) = channel();
    run.dungeon.objective = Box::new(Probe { calls, ends_at: run.dungeon.tick() + 1 });
    run.hold(Controls::NONE, 1);
    assert_eq!(called.try_iter().collect::<Vec<_>>(), ["before gameplay", "run ended", "after gameplay"]);
    assert!(run.hero().is_dead());

    run.hold(Controls::NONE, LEAVE_TICKS);
    assert_eq!(called.try_iter().filter(|&hook| hook == "hero left").count(), 1);
    assert!(run.effects.iter().all(|(_, effect)| matches!(effect, Effect::Event(_))) && !run.dungeon.is_over());
}
