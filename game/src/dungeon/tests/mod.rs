//! Tests of the dungeon's rules. Each empties a dungeon and adds back only what it tests.

mod alone;
mod contests;
mod crowd;
mod foes;
mod hunts;
mod lag_compensation;
mod lingering;
mod places;
mod powers;
mod races;
mod together;
mod visibility;

use protocol::{Cue, Fate, ItemId, Move, PIXEL, Pose, Rarity, Role, SIGHT_RANGE, Slot, Thing};

use super::fate::DEPARTURE_TICKS;
use super::treasure::Spill;
use super::*;
use crate::content::{Ailment, Sources, Strength};
use crate::item::Item;
use crate::mode::{Effect, Settlement};
use crate::trial::first_run;

const PLAIN: Strength = Strength { health: 100, attack: 100 };

fn content() -> Arc<Content> {
    static CONTENT: std::sync::LazyLock<Arc<Content>> =
        std::sync::LazyLock::new(|| Content::embedded().unwrap().into());
    CONTENT.clone()
}

/// A dungeon under test, with the effects that it has produced.
struct Table {
    dungeon: Dungeon,
    effects: Effects,
    /// The centre of the boss's room, which is the widest open floor.
    lair: Point,
}

impl Table {
    fn new() -> Self {
        Self::at(content(), |_, _| {})
    }

    fn with(sources: Sources, change: impl Fn(&mut Setup, &Content)) -> Self {
        Self::at(Arc::new(Content::load(&sources).unwrap()), change)
    }

    fn at(content: Arc<Content>, change: impl Fn(&mut Setup, &Content)) -> Self {
        let mut setup = first_run(1.into(), "unstable", &content);
        change(&mut setup, &content);
        let mut dungeon = Dungeon::new(&setup, content).unwrap();
        let lair = dungeon.levels[0].enemies.iter().find(|enemy| enemy.species.is_boss()).unwrap().home;
        for level in &mut dungeon.levels {
            (level.enemies, level.fixtures.traps, level.fixtures.breakables) = Default::default();
        }
        let mut table = Self { dungeon, effects: Vec::new(), lair };
        table.send(Input::Connected);
        table.hold(Controls::NONE, 20);
        table
    }

    fn wearing(bases: &'static [&str]) -> Self {
        Self::at(content(), |setup, content| {
            setup.roster[0].worn = (1..).zip(bases).map(|(id, base)| Item::plain(ItemId(id), base, content)).collect();
        })
    }

    fn send(&mut self, input: Input) {
        self.dungeon.step(&[(Seat(0), input)], &mut self.effects);
    }

    fn hold(&mut self, controls: Controls, ticks: u32) {
        (0..ticks).for_each(|_| self.send(Input::Controls { controls, lag: 0 }));
    }

    fn hero(&mut self) -> &mut Hero {
        &mut self.dungeon.heroes[0]
    }

    fn is_hurt(&mut self) -> bool {
        self.hero().health < self.hero().stats[Stat::Hp]
    }

    /// Spawns an enemy just south of the hero, who faces it. Returns the level's first enemy.
    fn summon(&mut self, id: &str) -> &mut Enemy {
        let Dungeon { rules, stage, levels, heroes, .. } = &mut self.dungeon;
        let position = heroes[0].body.position + Point::new(0, 16 * PIXEL);
        let species = rules.content.enemies.get(id).unwrap_or_else(|| &rules.content.bosses[id]);
        levels[0].enemies.push(Enemy::new(species, None, PLAIN, position, stage));
        self.enemy()
    }

    /// Kills an enemy, and credits the kill to the hero.
    fn slay(&mut self, index: usize) {
        let (Dungeon { rules, stage, levels, heroes, .. }, effects) = (&mut self.dungeon, &mut self.effects);
        let (hero, level, hits) = (&mut heroes[0], &mut levels[0], &mut Vec::new());
        Fight { hero, rivals: Vec::new(), level, rules, stage, effects, hits }.wound(index, 100_000, false);
    }

    fn go_to_the_lair(&mut self) {
        self.teleport(self.lair);
    }

    /// Teleports the hero to a reachable tile next to a solid thing.
    fn stand_beside(&mut self, thing: Point) {
        let level = &self.dungeon.levels[0];
        let walks = crate::path::Distances::on_foot(&level.terrain, [level.spawns[0].tile()], u16::MAX);
        let sides = [(0, 1), (1, 0), (-1, 0), (0, -1)].map(|(dx, dy)| thing.tile().offset(dx, dy));
        self.teleport(sides.into_iter().find(|&side| walks.to(side).is_some()).unwrap().centre());
    }

    fn enemy(&mut self) -> &mut Enemy {
        &mut self.dungeon.levels[0].enemies[0]
    }

    fn lay(&mut self, id: i64, base: &str) {
        let Dungeon { rules, stage, levels, heroes, .. } = &mut self.dungeon;
        let Level { treasure, terrain, .. } = &mut levels[0];
        treasure.chests.clear();
        let spill = Spill { from: heroes[0].body.position, terrain, rules };
        treasure.add_item(Item::plain(ItemId(id), base, &rules.content), spill, stage);
    }

    fn teleport(&mut self, to: Point) {
        self.hero().body.position = to;
    }

    fn things(&self, role: impl Fn(&Role) -> bool) -> Vec<Thing> {
        let view = self.dungeon.view(Seat(0)).unwrap();
        view.things.into_iter().filter(|thing| role(&view.figures[usize::from(thing.figure.0)].role)).collect()
    }

    /// Waits for a telegraph, and returns the tick on which it appeared.
    fn until_warned(&mut self) -> u32 {
        for _ in 0..300 {
            if !self.things(|role| matches!(role, Role::Warning { .. })).is_empty() {
                return self.dungeon.tick();
            }
            self.hold(Controls::NONE, 1);
        }
        panic!("no warning came");
    }

    fn settlement(&self) -> Option<&Settlement> {
        self.effects.iter().find_map(|(_, effect)| if let Effect::Settle(it) = effect { Some(&**it) } else { None })
    }

    fn was_told(&self, words: &str) -> bool {
        self.effects
            .iter()
            .any(|(_, effect)| matches!(effect, Effect::Cue(Cue::Notice { text, .. }) if text.contains(words)))
    }
}

fn ids(items: &[Item]) -> Vec<i64> {
    items.iter().map(|item| item.id.0).collect()
}

fn died(killer: &str) -> Fate {
    Fate::Died { killer: killer.into() }
}
