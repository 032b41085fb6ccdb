//! Score attack: the team with the most points for Crux and kills at the deadline wins.

use super::{ArenaGame, Placing, Reward};
use crate::content::ScoreRules;
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::world::World;

pub(crate) struct ScoreAttack {
    pub points: ScoreRules,
}

impl ArenaGame for ScoreAttack {
    fn counts_points(&self) -> bool {
        true
    }

    fn score(&self, hero: &Hero, _ended_at: Option<u32>) -> u64 {
        let for_crux = u64::from(hero.inventory.crux) * u64::from(self.points.crux);
        let for_kills = u64::from(hero.record.kills) * u64::from(self.points.kill);
        (for_crux + for_kills).min(u32::MAX.into())
    }

    fn score_text(&self, _world: &World, placing: Placing) -> String {
        placing.score.to_string()
    }

    fn reward(&self, _world: &World, placing: Placing) -> Reward {
        Reward::by_place(if placing.team_score == 0 { 0 } else { placing.pay })
    }
}
