//! The Delve: fetch the treasure from the last level and carry it out. Each level has an exit where the heroes arrive.

use protocol::Point;

use super::{ArenaGame, Placing, Reward, TOP_SCORE, Victory};
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::world::{SimContext, World};

pub(crate) struct Delve;

impl ArenaGame for Delve {
    /// The one goal room holds the stairs, or on the last level the treasure.
    fn goal_room_count(&self, _default_count: usize) -> usize {
        1
    }

    fn place_goals(&self, level: &mut Level, goals: &mut Vec<Point>, has_stairs: bool, sim: &mut SimContext) {
        if !has_stairs {
            level.loot.add_treasure(goals.remove(0), sim);
        }
        goals.push(level.spawns[0]);
    }

    fn goal(&self, level: &Level, has_treasure: bool) -> Option<Point> {
        if has_treasure { None } else { level.stairs.map(|stairs| stairs.position).or(level.loot.treasure_position()) }
    }

    fn score(&self, hero: &Hero, _ended_at: Option<u32>) -> u64 {
        if hero.has_extracted() { TOP_SCORE + u64::from(hero.inventory.has_treasure) } else { hero.depth.into() }
    }

    fn victory(&self, world: &World) -> Option<Victory> {
        world.heroes.iter().any(has_escaped_with_treasure).then_some(Victory::Leader)
    }

    fn score_text(&self, world: &World, placing: Placing) -> String {
        format!("Depth {} of {}", placing.hero.depth + 1, world.rules.ruleset.levels)
    }

    fn reward(&self, world: &World, Placing { hero, pay, .. }: Placing) -> Reward {
        if has_escaped_with_treasure(hero) {
            Reward::won("Treasure!", pay * u32::from(world.rules.ruleset.levels))
        } else if hero.has_extracted() {
            Reward::lost("Escaped", pay * u32::from(hero.depth) / 2)
        } else if hero.is_dead() {
            Reward { was_slain: true, ..Reward::lost("Slain", 0) }
        } else {
            Reward::lost("Buried", 0)
        }
    }
}

fn has_escaped_with_treasure(hero: &Hero) -> bool {
    hero.has_extracted() && hero.inventory.has_treasure
}
