//! The race: the first hero to extract from the last level wins, and the rest are placed by how far they got.

use protocol::{DijkstraMap, Point};

use super::{ArenaGame, Placing, Reward, TOP_SCORE, Victory, fell_at_text, format_tick};
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::world::{SimContext, World};

#[derive(Default)]
pub(crate) struct Race {
    /// For each level, the walking distance from every tile to the goal.
    goal_distances: Vec<DijkstraMap>,
}

impl ArenaGame for Race {
    /// Keeps only the stairs on a level that has them, so that only the last level has exits.
    fn place_goals(&self, _level: &mut Level, goals: &mut Vec<Point>, has_stairs: bool, _sim: &mut SimContext) {
        if has_stairs {
            goals.truncate(1);
        }
    }

    fn prepare_level(&mut self, level: &Level, goal: Option<Point>) {
        self.goal_distances.push(DijkstraMap::from_walkable(&level.terrain, goal.map(Point::tile), u16::MAX));
    }

    fn goal(&self, level: &Level, _has_treasure: bool) -> Option<Point> {
        level.stairs.or(level.exits.first().map(|exit| exit.thing)).map(|thing| thing.position)
    }

    /// Ranks extracted heroes first, then playing heroes by depth (the high bits) and by nearness to the goal (the low
    /// 16 bits). Any other hero scores 0.
    fn score(&self, hero: &Hero, _ended_at: Option<u32>) -> u64 {
        if hero.has_extracted() {
            TOP_SCORE
        } else if hero.is_playing() {
            let distances = &self.goal_distances[usize::from(hero.depth)];
            let steps = distances.distance(hero.body.position.tile()).unwrap_or(u16::MAX);
            u64::from(hero.depth) << 16 | u64::from(u16::MAX - steps)
        } else {
            0
        }
    }

    fn victory(&self, world: &World) -> Option<Victory> {
        world.heroes.iter().any(Hero::has_extracted).then_some(Victory::Leader)
    }

    fn score_text(&self, world: &World, Placing { hero, score, ended_at, .. }: Placing) -> String {
        match ended_at {
            Some(tick) if hero.has_extracted() => format_tick(tick),
            Some(tick) => fell_at_text(tick),
            None if hero.depth + 1 < world.rules.ruleset.levels => format!("On level {}", hero.depth + 1),
            None => format!("{} m to go", u16::MAX - score as u16),
        }
    }

    /// In a co-op ruleset (`rivals = false`), the team is paid only if it reaches the exit in time.
    fn reward(&self, world: &World, placing: Placing) -> Reward {
        if !world.rules.ruleset.rivals && placing.team_score < TOP_SCORE {
            Reward::lost("Too late", 0)
        } else {
            Reward::by_place(placing.pay)
        }
    }
}
