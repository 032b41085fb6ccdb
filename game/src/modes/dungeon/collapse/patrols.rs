//! The enemies that the collapse adds: patrols that walk towards the heroes, and packs that refill cleared rooms.

use protocol::{DijkstraMap, Point, Tile};

use crate::content::StageDef;
use crate::core::rng::Rng;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::level::floor_plan::TileArea;
use crate::modes::dungeon::level::spawning::Spawn;
use crate::modes::dungeon::world::{Rules, SimContext, World};

/// No patrol or refill comes while a level has this many living enemies for each of its rooms.
const MAX_ENEMIES_PER_ROOM: usize = 8;
/// A patrol sets out from one of this many rooms: those nearest its goal that no hero can see.
const PATROL_START_CHOICES: usize = 3;

/// Sends out the patrols, and refills the rooms, that are due on this tick.
pub(super) fn update(stage: u8, World { rules, sim, levels, heroes, .. }: &mut World, rng: &mut Rng) {
    let (Some(def), Some(schedule)) = (rules.content.collapse.stage(stage), rules.collapse) else { return };
    let age = sim.now - schedule.start_of(stage);
    let is_patrol_due = age.is_multiple_of(def.patrol_every.0);
    let is_refill_due = age.is_multiple_of(def.refill_every.0);
    if !(is_patrol_due || is_refill_due) {
        return;
    }
    for level in levels {
        let mut present: Vec<_> = heroes.iter().filter(|it| it.depth == level.zone.depth && it.is_playing()).collect();
        let positions: Vec<Point> = present.iter().map(|hero| hero.body.position).collect();
        let living = level.enemies.iter().filter(|enemy| enemy.is_alive()).count();
        if present.is_empty() || living >= MAX_ENEMIES_PER_ROOM * level.plan.rooms.len() {
            continue;
        }
        let mut spawner = Spawner { level, heroes: &positions, def, rules, sim, rng };
        if is_patrol_due {
            present.sort_by_key(|hero| hero.team);
            present.dedup_by_key(|hero| hero.team);
            for hero in present {
                spawner.send_patrol(hero.body.position.tile());
            }
        }
        if is_refill_due {
            spawner.refill_a_room();
        }
    }
}

struct Spawner<'a> {
    level: &'a mut Level,
    /// The positions of the heroes on the level.
    heroes: &'a [Point],
    def: &'a StageDef,
    rules: &'a Rules,
    sim: &'a mut SimContext,
    rng: &'a mut Rng,
}

impl Spawner<'_> {
    /// Spawns a patrol out of sight, which walks to `goal` and stays there.
    fn send_patrol(&mut self, goal: Tile) {
        let distances = DijkstraMap::from_walkable(&self.level.terrain, [goal], u16::MAX);
        let unseen = self.level.unseen_rooms(self.heroes, self.sim.now).map(|room| room.centre);
        let mut starts: Vec<Tile> = unseen.filter(|&tile| distances.distance(tile).is_some()).collect();
        starts.sort_by_key(|&tile| distances.distance(tile));
        starts.truncate(PATROL_START_CHOICES);
        let Some(&start) = self.rng.pick(&starts) else { return };
        let route: Vec<Tile> = distances.route_from(start).collect();
        for pack in 0..self.rng.roll(self.def.patrol_packs) {
            let Some(kind) = self.level.pick_walker(self.rng) else { return };
            let has_elite = self.rng.percent(self.def.elite_chance.into()) && pack == 0;
            let spawn = Spawn { kind: &kind, at: start.centre(), has_elite };
            for enemy in self.level.spawn_pack(spawn, self.rules, self.rng, self.sim) {
                enemy.route = route.iter().rev().copied().collect();
            }
        }
    }

    /// Puts the portal's minimum number of packs, halved, in one empty room that is out of sight.
    fn refill_a_room(&mut self) {
        let level = &*self.level;
        let is_empty = |area: TileArea| {
            !level.enemies.iter().any(|enemy| enemy.is_alive() && area.contains(enemy.thing.position.tile()))
        };
        let rooms: Vec<_> = level.unseen_rooms(self.heroes, self.sim.now).filter(|room| is_empty(room.area)).collect();
        let Some(mut spots) = self.rng.pick(&rooms).map(|room| room.enemy_spots.clone()) else { return };
        self.rng.shuffle(&mut spots);
        for spot in spots.into_iter().take(self.rules.portal.packs.0.div_ceil(2).into()) {
            let Some(kind) = self.level.pick_enemy(self.rng) else { return };
            let spawn =
                Spawn { kind: &kind, at: spot.centre(), has_elite: self.rng.percent(self.rules.elite_chance()) };
            self.level.spawn_pack(spawn, self.rules, self.rng, self.sim);
        }
    }
}
