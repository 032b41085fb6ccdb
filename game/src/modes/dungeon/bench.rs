//! Benchmark helpers that keep a fight going in a dungeon. No player input can trigger them.

use protocol::{Angle, CollapseSchedule, Point, TILE, move_and_slide};

use super::Dungeon;
use super::collapse::drop_rock;
use super::enemy::Enemy;
use super::level::Level;
use super::level::cave_ins::CaveIns;
use super::world::World;
use crate::content::Stat;

/// How near the first hero the crowd is kept, in world units.
const CROWD_RANGE: i32 = 8 * TILE;
/// How near the first hero the boss is kept, in world units.
const BOSS_RANGE: i32 = 5 * TILE;

impl Dungeon {
    /// Spawns the biome's enemies in rotation around the first hero until `count` are alive near it, heals the heroes
    /// and teleports back any who have strayed.
    pub fn maintain_bench_crowd(&mut self, count: usize) {
        let World { rules, sim, biome, levels, heroes, .. } = &mut self.world;
        let centre = heroes[0].body.position;
        for hero in heroes {
            hero.vitals.health = hero.stats[Stat::Hp];
            if !centre.within(hero.body.position, CROWD_RANGE) {
                hero.body.position = centre;
            }
        }
        let level = &mut levels[0];
        let is_near = |enemy: &&Enemy| enemy.is_alive() && centre.within(enemy.thing.position, CROWD_RANGE);
        let near = level.enemies.iter().filter(is_near).count();
        let (biome, _) = &rules.content.biomes[biome.as_str()];
        for id in biome.enemies.keys().cycle().take(count).skip(near) {
            let step = Angle(sim.ai_rng.below(256) as u8).vector(TILE / 2);
            let steps = sim.ai_rng.between(4, 10);
            let position = (0..steps).fold(centre, |at, _| move_and_slide(&level.terrain, at, step));
            level.enemies.push(Enemy::new(&rules.content.enemies[id], None, rules.enemy_scaling, position, sim));
        }
    }

    /// Keeps the warning of a cave-in, in its last seconds, over the whole of the first hero's view, and makes rocks
    /// fall near that hero as often as the last stage does. The roof never comes down.
    pub fn maintain_bench_cave_in(&mut self) {
        let World { rules, sim, levels, heroes, .. } = &mut self.world;
        let centre = heroes[0].body.position;
        let level = &mut levels[0];
        level.cave_ins.get_or_insert_with(|| CaveIns::for_bench(centre, &level.plan, &level.terrain, sim));
        let interval = rules.content.collapse.stage(CollapseSchedule::FINAL).and_then(|stage| stage.rock_every);
        for (nth, hero) in (0..).zip(heroes.iter()) {
            if interval.is_some_and(|ticks| (sim.now + 5 * nth).is_multiple_of(ticks.0)) {
                drop_rock(hero.body.position + Point::new(TILE, 0), level, rules, sim);
            }
        }
    }

    /// Heals the first level's boss to one point below full health, and teleports it to the first hero if they are far
    /// apart.
    pub fn maintain_bench_boss(&mut self) {
        let hero = self.world.heroes[0].body.position;
        let Level { enemies, terrain, .. } = &mut self.world.levels[0];
        for boss in enemies.iter_mut().filter(|enemy| enemy.kind.is_boss()) {
            boss.health = boss.max_health - 1;
            boss.home = hero;
            if !hero.within(boss.thing.position, BOSS_RANGE) {
                boss.thing.position = move_and_slide(terrain, hero, Point::new(TILE / 2, 0));
            }
        }
    }
}
