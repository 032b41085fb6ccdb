//! The objective of a portal run: take what loot you can, and extract before the portal closes.

use protocol::{NoticeKind, RunOutcome};

use super::{Objective, RevealTiming};
use crate::content::{PortalTier, Ruleset};
use crate::core::rng::Seed;
use crate::mode::{Commit, Effect, Effects, Seat};
use crate::modes::dungeon::RunResult;
use crate::modes::dungeon::collapse::{self, Collapse};
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::world::{Rules, World, digest_fields};

/// The objective of a portal run. The dungeon collapses in stages, a hero who dies loses its gear, and each player can
/// leave once their own run has ended.
pub(crate) struct Extraction {
    collapse: Collapse,
}

digest_fields!(Extraction { collapse });

impl Extraction {
    pub fn new(seed: Seed) -> Self {
        Self { collapse: Collapse::new(seed) }
    }
}

impl Objective for Extraction {
    fn title(&self, ruleset: &Ruleset, portal: &PortalTier) -> String {
        format!("{} {}", portal.name, ruleset.name)
    }

    fn adjust_rules(&self, rules: &mut Rules) {
        rules.collapse = Some(collapse::schedule(rules));
        rules.has_extras = true;
        rules.deep_level = rules.portal.stair;
        rules.ruleset.levels += u8::from(rules.deep_level.is_some());
    }

    fn before_gameplay(&mut self, world: &mut World, effects: &mut Effects) {
        self.collapse.update(world, effects);
    }

    fn on_last_minute(&mut self, world: &mut World, effects: &mut Effects) {
        // The last stage announces itself, and on a ten-minute clock it begins on this very tick.
        if world.rules.collapse.is_none_or(|schedule| !schedule.0.contains(&world.sim.now)) {
            world.notify_all("One minute left. Get out!", NoticeKind::Alarm, effects);
        }
    }

    fn on_exit_found(&mut self, hero: &Hero, effects: &mut Effects) {
        hero.notify("You found an exit.", NoticeKind::Info, None, effects);
    }

    fn forced_outcome(&self, world: &World, _hero: &Hero) -> Option<RunOutcome> {
        (world.sim.now >= world.rules.deadline).then(|| RunOutcome::Died { killer: "The closing portal".into() })
    }

    fn on_run_ended(&mut self, hero: &Hero, result: RunResult, effects: &mut Effects) -> RevealTiming {
        if !hero.player.is_bot {
            effects.push((hero.seat, Effect::Commit(Commit::Run(Box::new(result)))));
        }
        RevealTiming::AfterCommit
    }

    fn on_hero_left(&mut self, seat: Seat, effects: &mut Effects) {
        effects.push((seat, Effect::Release));
    }

    fn is_over(&self, world: &World) -> bool {
        world.heroes.iter().all(|hero| hero.player.is_bot || hero.is_gone())
    }
}
