//! `Populator`: what every step of populating a level needs, and the search for free tiles in a room.

use std::sync::Arc;

use protocol::{Terrain, Tile};

use super::layout::Layout;
use crate::content::{Biome, EnemyDef, make_solid};
use crate::core::rng::Rng;
use crate::mode::Seat;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::level::spawning::Spawn;
use crate::modes::dungeon::world::{Rules, SimContext};

/// A room whose `remoteness` (distance from the spawns, 0 to 100) is below this is easy: it gets half the minimum
/// number of enemy packs, no elites in those packs, and no mimics.
const EASY_ROOM_REMOTENESS: u32 = 35;

pub(super) struct Populator<'a> {
    pub level: Level,
    pub layout: &'a Layout<'a>,
    pub biome: &'a Biome,
    pub rules: &'a Rules,
    pub sim: &'a mut SimContext,
    pub rng: &'a mut Rng,
    /// Each room's `chest` marks that nothing stands on yet, with the first mark last.
    pub free_marks: Vec<Vec<Tile>>,
}

impl Populator<'_> {
    pub fn is_easy(&self, room: usize) -> bool {
        self.layout.rooms[room].remoteness < EASY_ROOM_REMOTENESS
    }

    /// Takes a tile for something that blocks it, such as a chest: a free `chest` mark, or else an open tile.
    pub fn take_mark(&mut self, room: usize) -> Option<Tile> {
        let tile = self.free_marks[room].pop().or_else(|| self.open_tile_near_centre(room))?;
        self.block_tile(tile);
        Some(tile)
    }

    /// Takes a tile for something that blocks it and should be seen at once: an open tile near the room's centre, or
    /// else a free `chest` mark.
    pub fn take_prominent_tile(&mut self, room: usize) -> Option<Tile> {
        let tile = self.open_tile_near_centre(room).or_else(|| self.free_marks[room].pop())?;
        self.block_tile(tile);
        Some(tile)
    }

    /// Returns up to `count` random tiles of a room that have nothing on them and pass `is_suitable`.
    pub fn pick_free_tiles(
        &mut self,
        room: usize,
        count: i32,
        is_suitable: impl Fn(&Terrain, Tile) -> bool,
    ) -> Vec<Tile> {
        let mut tiles: Vec<Tile> =
            self.free_tiles(room).filter(|&tile| is_suitable(&self.level.terrain, tile)).collect();
        self.rng.shuffle(&mut tiles);
        tiles.truncate(count.max(0) as usize);
        tiles
    }

    /// Spawns `percent` of the enemy packs that an ordinary room in this place would have.
    pub fn spawn_packs(&mut self, room: usize, percent: u32) {
        let packs = self.rules.portal.packs;
        let is_easy = self.is_easy(room);
        let mut spawn_points = self.layout.rooms[room].marked_tiles("enemy");
        self.rng.shuffle(&mut spawn_points);
        let usual = if is_easy { packs.0.div_ceil(2).into() } else { self.rng.roll(packs) };
        let count = if percent > 100 {
            (usual * percent / 100) as usize
        } else {
            spawn_points.len().min((usual * percent).div_ceil(100) as usize)
        };
        let count = count + usize::from(self.rules.modifier_sum(|modifier| modifier.packs)) * usize::from(count > 0);
        for spawn_point in spawn_points.into_iter().cycle().take(count) {
            let Some(kind) = self.level.pick_enemy(self.rng) else { break };
            let has_elite = self.rng.percent(self.rules.elite_chance()) && !is_easy;
            let spawn = Spawn { kind: &kind, at: spawn_point.centre(), has_elite };
            self.level.spawn_pack(spawn, self.rules, self.rng, self.sim);
        }
    }

    pub fn spawn_enemy(&mut self, kind: &Arc<EnemyDef>, has_elite: bool, tile: Tile) {
        self.level.spawn_enemy(Spawn { kind, at: tile.centre(), has_elite }, self.rules, self.rng, self.sim);
    }

    /// Spawns a random elite in the middle of a room.
    pub fn spawn_guard(&mut self, room: usize) {
        if let Some(kind) = self.level.pick_enemy(self.rng) {
            self.spawn_enemy(&kind, true, self.layout.rooms[room].centre());
        }
    }

    /// Makes a tile solid. If the terrain's legend is full, the tile stays walkable, which does no harm.
    pub fn block_tile(&mut self, tile: Tile) {
        make_solid(Arc::make_mut(&mut self.level.terrain), tile);
    }

    /// Returns the free tile nearest a room's centre that is open on all sides, so that blocking it cuts nothing off. It
    /// leaves space for an exit or stairs at the centre, and for a chest on each free mark.
    fn open_tile_near_centre(&self, room: usize) -> Option<Tile> {
        let centre = self.layout.rooms[room].centre();
        let steps = |tile: Tile| (tile.x - centre.x).abs().max((tile.y - centre.y).abs());
        let min_steps = if self.layout.goals.contains(&room) || self.layout.spawns.contains(&room) { 3 } else { 1 };
        let is_suitable = |&tile: &Tile| {
            steps(tile) >= min_steps
                && is_in_the_open(&self.level.terrain, tile)
                && tile.around(1).all(|near| !self.free_marks[room].contains(&near))
        };
        self.free_tiles(room).filter(is_suitable).min_by_key(|&tile| (centre.centre().distance(tile.centre()), tile.y))
    }

    fn free_tiles(&self, room: usize) -> impl Iterator<Item = Tile> {
        let terrain = &*self.level.terrain;
        let taken: Vec<Tile> = self.level.props.things(Seat(0)).map(|thing| thing.position.tile()).collect();
        let is_free = move |&tile: &Tile| {
            !terrain.kind(tile).solid && terrain.kind(tile).prop.is_none() && !taken.contains(&tile)
        };
        self.layout.rooms[room].unmarked_tiles().filter(is_free)
    }
}

/// Returns whether a tile and all eight of its neighbours can be walked on.
pub(super) fn is_in_the_open(terrain: &Terrain, tile: Tile) -> bool {
    tile.around(1).all(|near| !terrain.kind(near).solid)
}
