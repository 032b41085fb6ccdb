//! The collapse of a portal's dungeon: four stages on the clock, each more dangerous and richer than the last.
//!
//! `collapse.toml` has the figures. `mapgen/collapse.rs` prepares each level for it.

mod cave_ins;
mod hunter;
mod patrols;

use protocol::{CollapseSchedule, NoticeKind};

pub(super) use self::cave_ins::drop_rock;
use self::hunter::Hunt;
use super::level::loot::Seal;
use super::world::{Rules, World, digest_fields};
use crate::core::rng::{Rng, RngStream, Seed};
use crate::mode::Effects;

const STAGE_NOTICES: [NoticeKind; CollapseSchedule::STAGES] =
    [NoticeKind::PatrolStage, NoticeKind::HunterStage, NoticeKind::CaveInStage, NoticeKind::FinalStage];

pub(crate) struct Collapse {
    rng: Rng,
    /// The last stage that has been begun.
    stage: u8,
    hunt: Hunt,
}

digest_fields!(Collapse { rng, stage, hunt });

/// Returns the ticks on which the stages begin, for the rules' clock and modifiers.
pub(crate) fn schedule(rules: &Rules) -> CollapseSchedule {
    let hurry = rules.modifier_sum(|modifier| modifier.hurry);
    CollapseSchedule(std::array::from_fn(|index| {
        let is_hurried = index < CollapseSchedule::HUNTER.into();
        let percent = rules.content.collapse.stages[index].from.saturating_sub(if is_hurried { hurry } else { 0 });
        (u64::from(rules.deadline) * u64::from(percent) / 100) as u32
    }))
}

impl Collapse {
    pub fn new(seed: Seed) -> Self {
        Self { rng: Rng::new(seed, RngStream::Collapse), stage: 0, hunt: Hunt::default() }
    }

    /// Runs one tick of the collapse.
    pub fn update(&mut self, world: &mut World, effects: &mut Effects) {
        while self.stage < world.rules.stage(world.sim.now) {
            self.stage += 1;
            begin_stage(self.stage, world, effects);
        }
        if self.stage >= CollapseSchedule::PATROLS {
            patrols::update(self.stage, world, &mut self.rng);
        }
        if self.stage >= CollapseSchedule::CAVE_INS {
            cave_ins::update(self.stage, world, &mut self.rng, effects);
        }
        if self.stage >= CollapseSchedule::HUNTER {
            self.hunt.update(world, effects);
        }
    }
}

fn begin_stage(stage: u8, world: &mut World, effects: &mut Effects) {
    let index = usize::from(stage - 1);
    world.notify_all(&world.rules.content.collapse.stages[index].announcement, STAGE_NOTICES[index], effects);
    for level in &mut world.levels {
        level.loot.unseal(Seal::Stage(stage), &mut level.visuals, &mut world.sim);
    }
    if stage == CollapseSchedule::CAVE_INS {
        cave_ins::begin(world);
    }
}
