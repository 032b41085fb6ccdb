//! The boss hunt: everyone wins if the last level's boss dies before the deadline.

use protocol::Point;

use super::{ArenaGame, Placing, Reward, Victory};
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::world::World;

pub(crate) struct BossHunt;

impl ArenaGame for BossHunt {
    fn goal(&self, level: &Level, _has_treasure: bool) -> Option<Point> {
        level.stairs.or(level.boss().map(|boss| boss.thing)).map(|thing| thing.position)
    }

    fn score(&self, _hero: &Hero, _ended_at: Option<u32>) -> u64 {
        0
    }

    fn victory(&self, world: &World) -> Option<Victory> {
        is_boss_dead(world).then_some(Victory::Shared("The boss has fallen!"))
    }

    fn score_text(&self, _world: &World, placing: Placing) -> String {
        format!("{} slain", placing.hero.record.kills)
    }

    fn reward(&self, world: &World, placing: Placing) -> Reward {
        if is_boss_dead(world) { Reward::won("Boss slain!", placing.pay) } else { Reward::lost("Defeated", 0) }
    }
}

fn is_boss_dead(world: &World) -> bool {
    world.levels.last().is_some_and(|level| level.enemies.iter().any(|enemy| enemy.kind.is_boss() && !enemy.is_alive()))
}
