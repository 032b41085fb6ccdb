//! One level of a dungeon: its terrain and everything on it except the heroes, and the update of its enemies.

use std::sync::Arc;

use protocol::{Angle, Figure, Glow, Point, Role, SIGHT_RANGE, TILE, Terrain, Thing, Use, Zone};

use super::assault::{Aid, is_patient};
use super::behaviour::{Senses, is_oblivious, think};
use super::danger::Dangers;
use super::enemy::{Doing, Enemy};
use super::fixtures::Fixtures;
use super::rules::{Rules, Stage};
use super::scent::Scent;
use super::treasure::Treasure;
use crate::content::TICK_RATE;
use crate::mode::Seat;

/// The walking distance, in tiles, within which combat noise alerts an enemy.
const EARSHOT_STEPS: u16 = 7;

/// A message for the heroes in range of `at`.
#[derive(Hash)]
pub(super) struct News {
    pub at: Point,
    pub text: String,
    pub sound: &'static str,
}

#[derive(Hash)]
pub(super) struct Level {
    pub zone: Arc<Zone>,
    pub terrain: Arc<Terrain>,
    /// The spawn points, indexed by team.
    pub spawns: Vec<Point>,
    /// The centre of the room nearest the middle of the map.
    pub heart: Point,
    pub exits: Vec<Thing>,
    pub stairs: Option<Thing>,
    pub enemies: Vec<Enemy>,
    pub treasure: Treasure,
    pub fixtures: Fixtures,
    pub dangers: Dangers,
    /// The announcements made on this tick.
    pub news: Vec<News>,
    scent: Scent,
}

impl Level {
    pub fn new(zone: Zone, terrain: Terrain, spawns: Vec<Point>, heart: Point) -> Self {
        let terrain = Arc::new(terrain);
        Self {
            zone: Arc::new(zone),
            terrain: terrain.clone(),
            spawns,
            heart,
            exits: Vec::new(),
            stairs: None,
            enemies: Vec::new(),
            treasure: Treasure::default(),
            fixtures: Fixtures::default(),
            dangers: Dangers::default(),
            news: Vec::new(),
            scent: Scent::new(terrain, Vec::new()),
        }
    }

    /// Spawns the stairs, if there are any, at the first position, and an exit at each of the rest.
    pub fn add_ways(&mut self, mut places: impl Iterator<Item = Point>, has_stairs: bool, stage: &mut Stage) {
        self.stairs = has_stairs.then(|| places.next()).flatten().map(|at| stage.lasting(stairs_figure(), at));
        self.exits = places.map(|at| stage.lasting(exit_figure(false), at)).collect();
    }

    pub fn open_exits(&mut self, stage: &mut Stage) {
        let figure = stage.cast.figure(exit_figure(true));
        self.exits.iter_mut().for_each(|exit| (exit.figure, exit.since) = (figure, stage.now));
    }

    /// Alerts the idle enemies in earshot of a hero who is fighting at `noise`. Bosses ignore noise.
    pub fn make_noise(&mut self, noise: Point) {
        for enemy in self.enemies.iter_mut().filter(|enemy| enemy.doing == Doing::Idling && !enemy.species.is_boss()) {
            let position = enemy.thing.position;
            let near = position.within(noise, i32::from(EARSHOT_STEPS) * TILE);
            if near && self.scent.steps().to(position.tile()).is_some_and(|steps| steps <= EARSHOT_STEPS) {
                enemy.alert();
            }
        }
    }

    /// Updates each enemy and trap that is near one of `heroes`. The rest are skipped.
    pub fn stir(&mut self, heroes: &[Point], rules: &Rules, stage: &mut Stage) {
        if !heroes.iter().map(|hero| hero.tile()).eq(self.scent.heroes.iter().copied()) {
            self.scent = Scent::new(self.terrain.clone(), heroes.iter().map(|hero| hero.tile()).collect());
        }
        let mut crowd = Vec::new();
        for index in 0..self.enemies.len() {
            let (before, rest) = self.enemies.split_at_mut(index);
            let Some((enemy, after)) = rest.split_first_mut() else { break };
            let here = enemy.thing.position;
            let mut near = heroes.iter().copied().filter(|&hero| here.within(hero, SIGHT_RANGE));
            let appeal = |hero: &Point| (!self.terrain.in_sight(here.tile(), hero.tile()), here.distance(*hero));
            // Line-of-sight tests are expensive, and most enemies are too far away to notice a hero, so for them any
            // target will do.
            let prey = match is_oblivious(enemy, heroes) {
                true => near.next(),
                false => near.min_by(|first, second| appeal(first).cmp(&appeal(second))),
            };
            let Some(prey) = prey else {
                enemy.lose_interest();
                continue;
            };
            let senses = Senses { terrain: &self.terrain, scent: &self.scent, prey, kin: [before, after] };
            let aid = think(enemy, &senses, &mut self.dangers, stage);
            if enemy.is_alive() && enemy.doing != Doing::Idling {
                crowd.push(index);
            }
            aid.into_iter().for_each(|aid| self.give(aid, index, rules, stage));
        }
        self.jostle(&crowd);
        self.bury_spent(stage.now);
        self.fixtures.spring(heroes, rules.portal.strength.attack.into(), &mut self.dangers, stage);
    }

    pub fn end_tick(&mut self, now: u32) {
        self.enemies.retain(|enemy| !enemy.has_crumbled(now));
        self.enemies.iter_mut().for_each(|enemy| enemy.end_tick(now));
        self.dangers.expire(now);
        self.news.clear();
    }

    /// Returns the level's things as `seat` sees them.
    pub fn things(&self, seat: Seat, now: u32) -> impl Iterator<Item = Thing> {
        let ways = self.exits.iter().chain(&self.stairs).copied();
        let enemies = self.enemies.iter().map(|enemy| enemy.thing);
        ways.chain(enemies)
            .chain(self.treasure.things())
            .chain(self.fixtures.things(seat))
            .chain(self.dangers.things(now))
    }

    fn give(&mut self, aid: Aid, giver: usize, rules: &Rules, stage: &mut Stage) {
        let Thing { id, position: at, .. } = self.enemies[giver].thing;
        match aid {
            Aid::Cry(text) => self.news.push(News { at, text, sound: "boss_roar" }),
            Aid::Mend { shape, percent } => {
                for patient in self.enemies.iter_mut().filter(|other| is_patient(other, at, shape)) {
                    let mended = patient.health + patient.most_health * i32::from(percent) / 100;
                    patient.health = mended.min(patient.most_health);
                    self.dangers.show("fx.mend", "", patient.thing.position, stage);
                }
            }
            Aid::Summon { species, spots } => {
                for spot in spots {
                    let mut minion = Enemy::new(&rules.content.enemies[&species], None, rules.strength, spot, stage);
                    minion.reveal();
                    (minion.master, minion.ready) = (Some(id), stage.now + TICK_RATE / 2);
                    minion.alert();
                    self.enemies.push(minion);
                }
            }
        }
    }

    /// Pushes overlapping enemies apart. Only chasing enemies move, so that an attacker stays aligned with its
    /// telegraph.
    fn jostle(&mut self, crowd: &[usize]) {
        for &index in crowd {
            let enemy = &self.enemies[index];
            if !matches!(enemy.doing, Doing::Hunting { .. }) || enemy.species.is_boss() {
                continue;
            }
            let (here, room) = (enemy.thing.position, 2 * enemy.species.radius.0);
            let mut others =
                crowd.iter().filter(|&&other| other != index).map(|&other| self.enemies[other].thing.position);
            if let Some(other) = others.find(|&other| here.within(other, room)) {
                let away = if here == other { Angle((index * 53) as u8) } else { other.angle_to(here) };
                self.enemies[index].shove(away.times(14), &self.terrain);
            }
        }
    }

    /// Kills the bombers that have exploded, which leaves them with no health. Each shows its blast for three ticks,
    /// and drops nothing.
    fn bury_spent(&mut self, now: u32) {
        for enemy in self.enemies.iter_mut().filter(|enemy| enemy.is_alive() && enemy.health <= 0) {
            if now >= enemy.thing.since + 3 {
                enemy.die(now);
            }
        }
    }
}

fn exit_figure(open: bool) -> Figure {
    let colour = if open { [40, 130, 160] } else { [20, 44, 64] };
    Figure {
        name: "Exit".into(),
        glow: Some(Glow { colour, radius: if open { 5 } else { 3 }, flicker: false }),
        ..Figure::new(if open { "exit.open" } else { "exit.closed" }, Role::Exit)
    }
}

fn stairs_figure() -> Figure {
    Figure { name: "Stairs".into(), usable: Some(("Descend".into(), Use::Act)), ..Figure::new("stairs", Role::Stairs) }
}
