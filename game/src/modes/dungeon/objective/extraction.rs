//! The objective of a portal run: take what loot you can, and extract before the portal closes.

use protocol::{NoticeKind, RunOutcome};

use super::{Objective, RevealTiming};
use crate::content::{PortalTier, Ruleset};
use crate::core::rng::{Rng, RngStream, Seed};
use crate::mode::{Commit, Effect, Effects, Seat};
use crate::modes::dungeon::RunResult;
use crate::modes::dungeon::collapse::{self, Collapse};
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::hero::boons::roll_curse;
use crate::modes::dungeon::quests;
use crate::modes::dungeon::world::{Rules, World, digest_fields};

/// The objective of a portal run. The dungeon collapses in stages, a hero who dies loses its gear, and each player can
/// leave once their own run has ended.
pub(crate) struct Extraction {
    collapse: Collapse,
    seed: Seed,
}

digest_fields!(Extraction { collapse } except { seed });

impl Extraction {
    pub fn new(seed: Seed) -> Self {
        Self { collapse: Collapse::new(seed), seed }
    }
}

impl Objective for Extraction {
    fn title(&self, ruleset: &Ruleset, portal: &PortalTier) -> String {
        format!("{} {}", portal.name, ruleset.name)
    }

    fn adjust_rules(&self, rules: &mut Rules) {
        let percent_of = |ticks: u32, percent: u32| (u64::from(ticks) * u64::from(percent) / 100) as u32;
        rules.deadline = percent_of(rules.deadline, rules.modifier_product(|modifier| modifier.clock));
        let vowed_wait = rules.modifiers.iter().map(|modifier| percent_of(rules.deadline, modifier.exits_open.into()));
        rules.ruleset.exits_open.0 = vowed_wait.fold(rules.ruleset.exits_open.0, u32::max);
        rules.ruleset.exits = rules.modifiers.iter().filter_map(|it| it.exits).fold(rules.ruleset.exits, u8::min);
        rules.collapse = Some(collapse::schedule(rules));
        rules.has_extras = !rules.modifiers.iter().any(|modifier| modifier.is_plain);
        if rules.is_daily {
            // A sale is committed to the store, and a freed animal would not be kept.
            rules.portal.compactor_chance = 0;
            rules.portal.cage.chance = 0;
        }
        rules.deep_level = rules.portal.stair;
        rules.ruleset.levels += u8::from(rules.deep_level.is_some());
    }

    fn on_start(&mut self, world: &mut World) {
        let mut rng = Rng::new(self.seed, RngStream::Quest);
        quests::place_targets(world, &mut rng);
        let content = &world.rules.content;
        for _ in 0..world.rules.modifier_sum(|modifier| modifier.curses) {
            let curse = roll_curse(&content.boons, &mut rng);
            for hero in &mut world.heroes {
                // The notice is dropped, because no player has joined yet.
                hero.curse(curse, content, &mut Effects::new());
            }
        }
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
