//! The objective of a portal run: take what loot you can, and extract before the portal closes.

use protocol::{NoticeKind, RunOutcome};

use super::{Objective, RevealTiming};
use crate::content::{PortalTier, Ruleset};
use crate::core::digest::StateHasher;
use crate::mode::{Commit, Effect, Effects, Seat};
use crate::modes::dungeon::RunResult;
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::world::{Digest, World};

/// The objective of a portal run. A hero who dies loses its gear, and each player can leave once their own run has
/// ended.
pub(crate) struct Extraction;

impl Digest for Extraction {
    fn add_to(&self, _hasher: &mut StateHasher) {}
}

impl Objective for Extraction {
    fn title(&self, ruleset: &Ruleset, portal: &PortalTier) -> String {
        format!("{} {}", portal.name, ruleset.name)
    }

    fn on_last_minute(&mut self, world: &mut World, effects: &mut Effects) {
        world.notify_all("One minute left. Get out!", NoticeKind::Alarm, effects);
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
