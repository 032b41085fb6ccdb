//! Tests of the dungeon's rules. Most clear a dungeon of enemies, traps, breakables and the guards of its exits, and
//! add back only what they test.

mod arena;
mod crowd;
mod digest;
mod enemies;
mod enemy_behaviours;
mod hunts;
mod lag_compensation;
mod lingering;
mod objective;
mod props;
mod race_conditions;
mod run;
mod solo;
mod stats;
mod teams;
mod visibility;

use std::sync::Arc;

use protocol::{
    Angle, Command, Controls, GameEvent, ItemId, Move, PIXEL, Point, Pose, Rarity, Role, RunOutcome, SIGHT_RANGE, Slot,
    TILE, Thing,
};

use super::combat::context::CombatContext;
use super::enemy::Enemy;
use super::hero::{Hero, team};
use super::level::Level;
use super::level::loot::DropOrigin;
use super::tick::outcome::LEAVE_TICKS;
use super::*;
use crate::content::{Content, EnemyScaling, Sources, Stat, StatusKind};
use crate::mode::{Commit, Effect};
use crate::progression::item::Item;
use crate::sim::headless::first_run_setup;

const BASE_STRENGTH: EnemyScaling = EnemyScaling { health: 100, attack: 100 };

fn content() -> Arc<Content> {
    static CONTENT: std::sync::LazyLock<Arc<Content>> =
        std::sync::LazyLock::new(|| Content::embedded().unwrap().into());
    CONTENT.clone()
}

/// A dungeon under test, with the effects that it has produced.
struct TestRun {
    dungeon: Dungeon,
    effects: Effects,
    /// The centre of the boss's room, which is the widest open floor.
    boss_room: Point,
}

impl TestRun {
    fn new() -> Self {
        Self::with_content(content(), |_, _| {})
    }

    fn with_sources(sources: Sources, change: impl Fn(&mut Setup, &Content)) -> Self {
        Self::with_content(Arc::new(Content::load(&sources).unwrap()), change)
    }

    fn with_content(content: Arc<Content>, change: impl Fn(&mut Setup, &Content)) -> Self {
        let mut setup = first_run_setup(1.into(), "unstable", &content);
        change(&mut setup, &content);
        let mut dungeon = Dungeon::new(&setup, content).unwrap();
        let boss_room = dungeon.world.levels[0].enemies.iter().find(|enemy| enemy.kind.is_boss()).unwrap().home;
        for level in &mut dungeon.world.levels {
            for exit in &mut level.exits {
                exit.set_lock(None, &mut dungeon.world.sim);
                exit.next_wave_at = u32::MAX;
            }
            level.enemies.clear();
            level.props.traps.clear();
            level.props.breakables.clear();
        }
        let mut run = Self { dungeon, effects: Vec::new(), boss_room };
        run.send(Input::Connected);
        run.hold(Controls::NONE, 20);
        run
    }

    fn wearing(bases: &'static [&str]) -> Self {
        Self::with_content(content(), |setup, content| {
            setup.roster[0].worn = (1..).zip(bases).map(|(id, base)| Item::plain(ItemId(id), base, content)).collect();
        })
    }

    fn send(&mut self, input: Input) {
        self.dungeon.step(&[(Seat(0), input)], &mut self.effects);
    }

    fn hold(&mut self, controls: Controls, ticks: u32) {
        for _ in 0..ticks {
            self.send(Input::Controls { controls, lag: 0 });
        }
    }

    fn hero(&mut self) -> &mut Hero {
        &mut self.dungeon.world.heroes[0]
    }

    fn is_hurt(&mut self) -> bool {
        self.hero().vitals.health < self.hero().stats[Stat::Hp]
    }

    /// Spawns an enemy just south of the hero, who faces it. Returns the level's first enemy.
    fn spawn_enemy(&mut self, id: &str) -> &mut Enemy {
        let World { rules, sim, levels, heroes, .. } = &mut self.dungeon.world;
        let position = heroes[0].body.position + Point::new(0, 16 * PIXEL);
        let kind = rules
            .content
            .enemies
            .get(id)
            .or(rules.content.hunters.get(id))
            .unwrap_or_else(|| &rules.content.bosses[id]);
        levels[0].enemies.push(Enemy::new(kind, None, BASE_STRENGTH, position, sim));
        self.enemy()
    }

    /// Kills an enemy, and credits the kill to the hero.
    fn kill_enemy(&mut self, index: usize) {
        let World { rules, sim, levels, heroes, .. } = &mut self.dungeon.world;
        let effects = &mut self.effects;
        let hero = &mut heroes[0];
        let level = &mut levels[0];
        let hits = &mut Vec::new();
        CombatContext { hero, rivals: Vec::new(), level, rules, sim, effects, hits }
            .damage_enemy(index, 100_000, false);
    }

    fn go_to_boss_room(&mut self) {
        self.teleport(self.boss_room);
    }

    /// Teleports the hero to a reachable tile next to a solid thing.
    fn stand_beside(&mut self, thing: Point) {
        let level = &self.dungeon.world.levels[0];
        let distances = protocol::DijkstraMap::from_walkable(&level.terrain, [level.spawns[0].tile()], u16::MAX);
        let sides = [(0, 1), (1, 0), (-1, 0), (0, -1)].map(|(dx, dy)| thing.tile().offset(dx, dy));
        self.teleport(sides.into_iter().find(|&side| distances.distance(side).is_some()).unwrap().centre());
    }

    fn enemy(&mut self) -> &mut Enemy {
        &mut self.dungeon.world.levels[0].enemies[0]
    }

    fn spawn_item(&mut self, id: i64, base: &str) {
        let World { rules, sim, levels, heroes, .. } = &mut self.dungeon.world;
        let Level { loot, terrain, .. } = &mut levels[0];
        loot.chests.clear();
        let drop_origin = DropOrigin { from: heroes[0].body.position, terrain, rules };
        loot.add_item(Item::plain(ItemId(id), base, &rules.content), drop_origin, sim);
    }

    fn teleport(&mut self, to: Point) {
        self.hero().body.position = to;
    }

    fn things(&self, role: impl Fn(&Role) -> bool) -> Vec<Thing> {
        let view = self.dungeon.view(Seat(0)).unwrap();
        view.things.into_iter().filter(|thing| role(&view.archetypes[usize::from(thing.archetype.0)].role)).collect()
    }

    /// Waits for a telegraph, and returns the tick on which it appeared.
    fn wait_for_telegraph(&mut self) -> u32 {
        for _ in 0..300 {
            if !self.things(|role| matches!(role, Role::Telegraph { .. })).is_empty() {
                return self.dungeon.tick();
            }
            self.hold(Controls::NONE, 1);
        }
        panic!("no telegraph appeared");
    }

    fn first_result(&self) -> Option<&RunResult> {
        self.effects
            .iter()
            .find_map(|(_, effect)| if let Effect::Commit(Commit::Run(it)) = effect { Some(&**it) } else { None })
    }

    fn was_notified(&self, words: &str) -> bool {
        self.effects
            .iter()
            .any(|(_, effect)| matches!(effect, Effect::Event(GameEvent::Notice { text, .. }) if text.contains(words)))
    }
}

fn ids(items: &[Item]) -> Vec<i64> {
    items.iter().map(|item| item.id.0).collect()
}

fn died(killer: &str) -> RunOutcome {
    RunOutcome::Died { killer: killer.into() }
}
