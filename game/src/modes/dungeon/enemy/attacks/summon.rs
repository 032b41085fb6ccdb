//! Summon: spawns minions around the enemy, up to a limit.

use protocol::{Angle, Point, TILE, move_and_slide};

use super::kind::{Aim, AttackContext, EnemyAttack};
use crate::content::AttackDef;
use crate::modes::dungeon::enemy::Enemy;
use crate::modes::dungeon::enemy::context::{AiAction, Perception};

/// A minion spawns this many half tiles from its summoner, or nearer if something is in the way.
const SPAWN_STEPS: u8 = 3;

pub(super) struct Summon<'a> {
    pub enemy_id: &'a str,
    /// The most minions that one summoner can have alive at once.
    pub max_minions: u8,
}

impl Summon<'_> {
    fn missing_minions(&self, summoner: &Enemy, perception: &Perception) -> i32 {
        let alive = perception.allies().filter(|other| other.summoner == Some(summoner.thing.id)).count();
        i32::from(self.max_minions) - alive as i32
    }
}

impl EnemyAttack for Summon<'_> {
    fn is_useful(&self, _attack: &AttackDef, enemy: &Enemy, perception: &Perception) -> bool {
        self.missing_minions(enemy, perception) > 0
    }

    fn target_spots(&self, ctx: &AttackContext, aim: Aim) -> Vec<Point> {
        let step_out = |direction: Angle| {
            let step = direction.vector(TILE / 2);
            (0..SPAWN_STEPS).fold(ctx.here(), |at, _| move_and_slide(ctx.perception.terrain, at, step))
        };
        aim.ring(self.missing_minions(ctx.enemy, ctx.perception)).map(step_out).collect()
    }

    /// Shows nothing, because the attack does no damage.
    fn telegraph(&self, _ctx: &mut AttackContext, _angle: Angle, _spots: &[Point]) {}

    fn execute(&self, ctx: &mut AttackContext, _angle: Angle, spots: &[Point]) -> Option<AiAction> {
        ctx.spawn_effects(spots);
        Some(AiAction::Summon { enemy_id: self.enemy_id.into(), spots: spots.to_vec() })
    }
}
