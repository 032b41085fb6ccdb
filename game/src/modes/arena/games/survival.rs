//! Survival: the last team with a hero alive wins.

use super::{ArenaGame, Placing, TOP_SCORE, Victory, fell_at_text, teams_playing};
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::world::World;

pub(crate) struct Survival;

impl ArenaGame for Survival {
    /// The living are ranked by their health, and below them the dead by how long they lasted.
    fn score(&self, hero: &Hero, ended_at: Option<u32>) -> u64 {
        ended_at.map_or(TOP_SCORE + hero.vitals.health.max(0) as u64, u64::from)
    }

    fn victory(&self, world: &World) -> Option<Victory> {
        (teams_playing(world) <= 1).then_some(Victory::Leader)
    }

    fn score_text(&self, _world: &World, placing: Placing) -> String {
        placing.ended_at.map_or_else(|| "Alive".into(), fell_at_text)
    }
}
