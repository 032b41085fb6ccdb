//! One floor of a dungeon, and everything on it but the heroes.

use std::sync::Arc;

use protocol::{Angle, Figure, Glow, Point, Role, SIGHT_RANGE, TILE, Terrain, Thing, Tile, Use, Zone};

use super::behaviour::{Senses, think};
use super::danger::Dangers;
use super::enemy::{Doing, Enemy};
use super::layout::{Layout, Site};
use super::rules::{Rules, Stage};
use super::treasure::Treasure;
use crate::chance::Dice;
use crate::content::{Biome, TICK_RATE, Tileset, block};
use crate::path::Distances;

/// How many steps an enemy will follow a hero that it cannot see.
const SCENT_STEPS: u16 = 18;
/// How many steps away a fight is heard.
const EARSHOT_STEPS: u16 = 7;
const CHEST_PERCENT: i32 = 75;

#[derive(Hash)]
pub(super) struct Level {
    pub zone: Arc<Zone>,
    pub terrain: Arc<Terrain>,
    /// By team.
    pub spawns: Vec<Point>,
    pub exits: Vec<Thing>,
    pub stairs: Option<Thing>,
    pub enemies: Vec<Enemy>,
    pub treasure: Treasure,
    pub dangers: Dangers,
    /// The heroes' tiles, and the steps to the nearest of them.
    scent: (Vec<Tile>, Distances),
}

impl Level {
    pub fn generate(
        (biome, tileset): &(Biome, Tileset),
        depth: u8,
        teams: usize,
        rules: &Rules,
        stage: &mut Stage,
        dice: &mut Dice,
    ) -> Self {
        let has_stairs = depth + 1 < rules.ruleset.levels;
        let goals = usize::from(rules.ruleset.exits) + usize::from(has_stairs);
        let Layout { mut terrain, rooms, spawns, goals } =
            Layout::generate(tileset, rules.ruleset.rooms(&rules.portal), teams, goals, dice);
        let mut goals = goals.into_iter().map(|room| rooms[room].centre().centre());
        let stairs = has_stairs.then(|| goals.next()).flatten().map(|at| stage.lasting(stairs_figure(), at));
        let exits = goals.map(|at| stage.lasting(exit_figure(false), at)).collect();

        let (mut treasure, mut enemies) = (Treasure::default(), Vec::new());
        for site in &rooms {
            for (nth, tile) in site.marks("chest").into_iter().enumerate() {
                // A team's first room always has one, so that looting is learnt in peace.
                let certain = nth == 0 && site.remoteness == 0;
                if certain || dice.percent(CHEST_PERCENT / (1 + 2 * nth as i32)) {
                    block(&mut terrain, tile).expect("the content check fits a biome into one legend");
                    treasure.add_chest(chest_look(site, rules, dice), tile.centre(), rules, stage);
                }
            }
            if site.remoteness > 0 {
                enemies.extend(garrison(site, biome, rules, stage, dice));
            }
        }
        Self {
            zone: Arc::new(Zone {
                name: biome.name.clone(),
                depth,
                tick_rate: TICK_RATE as u8,
                ambient: tileset.ambient,
                music: vec![biome.music.clone()],
                dark: true,
            }),
            terrain: Arc::new(terrain),
            spawns: spawns.into_iter().map(|room| rooms[room].centre().centre()).collect(),
            exits,
            stairs,
            enemies,
            treasure,
            dangers: Dangers::default(),
            scent: Default::default(),
        }
    }

    pub fn open_exits(&mut self, stage: &mut Stage) {
        let figure = stage.cast.figure(exit_figure(true));
        self.exits.iter_mut().for_each(|exit| (exit.figure, exit.since) = (figure, stage.now));
    }

    /// Wakes the enemies within earshot of a hero who fights at `noise`.
    pub fn make_noise(&mut self, noise: Point) {
        for enemy in &mut self.enemies {
            let position = enemy.thing.position;
            let near = position.within(noise, i32::from(EARSHOT_STEPS) * TILE);
            if near && self.scent.1.to(position.tile()).is_some_and(|steps| steps <= EARSHOT_STEPS) {
                enemy.alert();
            }
        }
    }

    /// Lets each enemy near one of `heroes` act. The rest sleep.
    pub fn stir(&mut self, heroes: &[Point], stage: &mut Stage) {
        if !heroes.iter().map(|hero| hero.tile()).eq(self.scent.0.iter().copied()) {
            let tiles: Vec<Tile> = heroes.iter().map(|hero| hero.tile()).collect();
            self.scent = (tiles.clone(), Distances::on_foot(&self.terrain, tiles, SCENT_STEPS));
        }
        let mut crowd = Vec::new();
        for (index, enemy) in self.enemies.iter_mut().enumerate() {
            let here = enemy.thing.position;
            let near = heroes.iter().copied().filter(|&hero| here.within(hero, SIGHT_RANGE));
            let Some(prey) = near.min_by_key(|&hero| here.distance(hero)) else { continue };
            think(enemy, &Senses { terrain: &self.terrain, scent: &self.scent.1, prey }, &mut self.dangers, stage);
            if enemy.is_alive() && enemy.doing != Doing::Idling {
                crowd.push(index);
            }
        }
        self.jostle(&crowd);
    }

    pub fn end_tick(&mut self, now: u32) {
        self.enemies.retain(|enemy| !enemy.has_crumbled(now));
        self.enemies.iter_mut().for_each(|enemy| enemy.end_tick(now));
        self.dangers.expire(now);
    }

    pub fn things(&self, now: u32) -> impl Iterator<Item = Thing> {
        let ways = self.exits.iter().chain(&self.stairs).copied();
        let enemies = self.enemies.iter().map(|enemy| enemy.thing);
        ways.chain(enemies).chain(self.treasure.things()).chain(self.dangers.things(now))
    }

    /// Hunters step out of each other's way. One that has marked the floor stays on its mark.
    fn jostle(&mut self, crowd: &[usize]) {
        for &index in crowd {
            let enemy = &self.enemies[index];
            if !matches!(enemy.doing, Doing::Hunting { .. }) {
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

/// The far half of the map rolls twice and keeps the better chest.
fn chest_look(site: &Site, rules: &Rules, dice: &mut Dice) -> u8 {
    let looks = (0u8..).zip(&rules.content.loot.chest).map(|(look, chest)| (look, chest.weight));
    let best = (0..=site.remoteness / 51).filter_map(|_| dice.weighted(looks.clone())).max().unwrap_or(0);
    best.saturating_add(rules.portal.luck).min(7)
}

/// Rooms near a spawn hold the fewest packs.
fn garrison(site: &Site, biome: &Biome, rules: &Rules, stage: &mut Stage, dice: &mut Dice) -> Vec<Enemy> {
    let mut posts = site.marks("enemy");
    dice.shuffle(&mut posts);
    let packs = rules.portal.packs;
    posts.truncate(if site.remoteness < 35 { packs.0.into() } else { packs.roll(dice) as usize });
    let mut enemies = Vec::new();
    for post in posts {
        let Some(id) = dice.weighted(biome.enemies.iter().map(|(id, &weight)| (id, weight))) else { break };
        let species = &rules.content.enemies[id];
        for member in 0..species.pack.roll(dice) {
            let position = post.centre() + Angle((member * 75) as u8).times(TILE / 6);
            enemies.push(Enemy::new(species, rules.strength, position, stage));
        }
    }
    enemies
}
