//! Populates a generated map with exits, chests, enemies, the boss, the vault and its key, traps and other props.

use std::sync::Arc;

use protocol::{Angle, Point, Rarity, TILE, Terrain, Tile, Zone};

use super::layout::{Layout, PlacedRoom};
use crate::content::{Biome, EnemyDef, TICK_RATE, make_solid};
use crate::core::rng::Rng;
use crate::mode::Seat;
use crate::modes::dungeon::enemy::Enemy;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::objective::Objective;
use crate::modes::dungeon::world::{MapRngs, Rules, SimContext};
use crate::progression::animal::NewAnimal;

const CHEST_PERCENT: i32 = 75;
/// The chance that a room has a shrine.
const SHRINE_PERCENT: i32 = 16;
/// The chance that a chest is a mimic.
const MIMIC_PERCENT: i32 = 6;
/// The chance that a corridor tile has a trap, in thousandths.
const TRAP_PERMILLE: u32 = 18;
/// A room whose `remoteness` (distance from the spawns, 0 to 100) is below this is easy: it gets half the minimum
/// number of enemy packs, no elites in those packs, and no mimics.
const EASY_ROOM_REMOTENESS: u32 = 35;
/// The minimum tier of a vault chest, before the portal's luck is added.
const VAULT_CHEST_TIER: u8 = 3;
const BOSS_CHEST_TIER: u8 = 7;
/// A room whose `remoteness` (distance from the spawns, 0 to 100) is at least this rolls each chest's tier twice, and
/// keeps the better.
const RICH_ROOM_REMOTENESS: u32 = 51;
/// The [`Angle`] from one member of an enemy pack to the next around their spawn point, in 256ths of a turn.
const PACK_ANGLE_STEP: u32 = 75;

/// Generates and populates one level.
pub(crate) fn generate_level(
    biome_id: &str,
    depth: u8,
    teams: usize,
    rules: &Rules,
    objective: &dyn Objective,
    sim: &mut SimContext,
    rngs: &mut MapRngs,
) -> Level {
    let (biome, tileset) = &rules.content.biomes[biome_id];
    let has_stairs = depth + 1 < rules.ruleset.levels;
    let goal_rooms = objective.goal_room_count(usize::from(rules.ruleset.exits) + usize::from(has_stairs));
    let spawn_rooms = if rules.has_shared_spawn { 1 } else { teams };
    let layout =
        Layout::generate(tileset, rules.ruleset.map_size(&rules.portal), spawn_rooms, goal_rooms, &mut rngs.map);
    let zone = Zone {
        name: biome.name.clone(),
        depth,
        tick_rate: TICK_RATE as u8,
        ambient: tileset.ambient,
        music: vec![biome.music.clone()],
        is_dark: !rules.is_map_revealed,
    };
    let centre_of = |&room: &usize| layout.rooms[room].centre().centre();
    let spawns = layout.spawns.iter().map(centre_of).collect();
    let mut level = Level::new(zone, layout.terrain.clone(), spawns, central_room_centre(&layout));
    let mut goals: Vec<Point> = layout.goals.iter().take(goal_rooms).map(centre_of).collect();
    objective.place_goals(&mut level, &mut goals, has_stairs, sim);
    level.add_stairs_and_exits(goals.into_iter(), has_stairs, sim);

    let mut populator = Populator { level, biome, rules, sim, rng: &mut rngs.map };
    let ordinary_rooms = populator.shuffle_ordinary_rooms(&layout);
    populator.populate(&layout, &ordinary_rooms);
    populator.rng = &mut rngs.cages;
    if let Some(&room) = populator.rng.pick(&ordinary_rooms[..ordinary_rooms.len().div_ceil(2)]) {
        populator.place_cage(&layout.rooms[room]);
    }
    populator.level
}

/// Returns the centre of the room nearest the middle of the map, other than the boss's room and the vault.
fn central_room_centre(layout: &Layout) -> Point {
    let (width, height) = layout.terrain.size();
    let middle = Tile::new(i32::from(width) / 2, i32::from(height) / 2).centre();
    let centres = layout.through_rooms().map(|room| layout.rooms[room].centre().centre());
    centres.min_by_key(|centre| centre.distance(middle)).unwrap_or(middle)
}

struct Populator<'a> {
    level: Level,
    biome: &'a Biome,
    rules: &'a Rules,
    sim: &'a mut SimContext,
    rng: &'a mut Rng,
}

impl Populator<'_> {
    /// Returns the rooms other than the spawns, the boss's and the vault in random order, but with the easy ones last.
    fn shuffle_ordinary_rooms(&mut self, layout: &Layout) -> Vec<usize> {
        let mut rooms: Vec<usize> = layout.through_rooms().filter(|room| !layout.spawns.contains(room)).collect();
        self.rng.shuffle(&mut rooms);
        rooms.sort_by_key(|&room| layout.rooms[room].remoteness < EASY_ROOM_REMOTENESS);
        rooms
    }

    /// Places everything but the cage. The vault key and the compactor (a machine that buys items) should reward
    /// exploring, so they go in rooms from the front of `ordinary_rooms`, where the remote ones are.
    fn populate(&mut self, layout: &Layout, ordinary_rooms: &[usize]) {
        let key = ordinary_rooms.iter().copied().find(|room| !layout.goals.contains(room)).unwrap_or(layout.spawns[0]);
        let mut compactor = ordinary_rooms.get(1).or(ordinary_rooms.first());
        if compactor.is_some() && !self.rng.percent(self.rules.portal.compactor_chance.into()) {
            compactor = None;
        }
        for (room, placed) in layout.rooms.iter().enumerate() {
            if room == layout.boss_room {
                self.populate_boss_room(placed);
            } else if room == layout.vault {
                self.populate_vault(placed, layout.gate);
            } else {
                self.populate_room(placed, compactor == Some(&room));
            }
        }
        self.place_key(&layout.rooms[key]);
        self.place_corridor_traps(&layout.corridors);
    }

    fn populate_room(&mut self, placed: &PlacedRoom, has_compactor: bool) {
        let content = &self.rules.content;
        let is_spawn = placed.remoteness == 0;
        let mimic = self
            .biome
            .mimic
            .as_ref()
            .filter(|_| placed.remoteness >= EASY_ROOM_REMOTENESS)
            .map(|id| &content.enemies[id]);
        let shrines: Vec<_> = content.shrines.values().collect();
        for (nth, tile) in placed.marked_tiles("chest").into_iter().enumerate() {
            if nth == 0 && has_compactor {
                self.block_tile(tile);
                self.level.props.add_compactor(tile, self.sim);
            } else if nth == 0 && is_spawn {
                // A spawn room always has a chest, so that players can learn to loot in safety.
                self.place_chest(tile, placed, 0);
            } else if let Some(shrine) = self.rng.pick(&shrines)
                && nth == 0
                && self.rng.percent(SHRINE_PERCENT)
            {
                self.block_tile(tile);
                self.level.props.add_shrine(shrine, tile, self.sim);
            } else if let Some(mimic) = mimic
                && self.rng.percent(MIMIC_PERCENT)
            {
                self.spawn_enemy(mimic, false, tile.centre());
            } else if self.rng.percent(CHEST_PERCENT / (1 + 2 * nth as i32)) {
                self.place_chest(tile, placed, 0);
            }
        }
        self.place_breakables(placed);
        if !is_spawn {
            self.spawn_packs(placed);
            self.place_room_traps(placed);
        }
    }

    fn populate_boss_room(&mut self, placed: &PlacedRoom) {
        self.spawn_enemy(&self.rules.content.bosses[&self.biome.boss], false, placed.centre().centre());
        let tile = placed.marked_tiles("chest")[0];
        self.block_tile(tile);
        self.level.loot.add_sealed_chest(BOSS_CHEST_TIER, tile.centre(), self.rules, self.sim);
    }

    fn populate_vault(&mut self, placed: &PlacedRoom, gate: [Tile; 2]) {
        for tile in placed.marked_tiles("chest") {
            self.place_chest(tile, placed, VAULT_CHEST_TIER);
        }
        self.place_breakables(placed);
        for tile in gate {
            let art = if gate[0].y == gate[1].y { "gate.across" } else { "gate.along" };
            self.level.props.add_gate(art, tile, self.level.terrain.code(tile), self.sim);
            self.block_tile(tile);
        }
    }

    /// Places the vault key in the middle of a room, with an elite to guard it unless that is a spawn room.
    fn place_key(&mut self, placed: &PlacedRoom) {
        self.level.loot.add_key(placed.centre().centre(), self.sim);
        if let Some(kind) = self.pick_enemy_kind().filter(|_| placed.remoteness > 0) {
            self.spawn_enemy(&kind, true, placed.centre().centre());
        }
    }

    fn place_cage(&mut self, placed: &PlacedRoom) {
        let odds = self.rules.portal.cage;
        let Some(rarity) = self.rng.weighted(Rarity::ALL.into_iter().zip(odds.rarity)) else { return };
        if !self.rng.percent(odds.chance.into()) {
            return;
        }
        let taken: Vec<Point> = self.level.props.things(Seat(0)).map(|thing| thing.position).collect();
        let is_clear = |terrain: &Terrain, tile: Tile| {
            let is_open = tile.around(1).all(|near| !terrain.kind(near).solid);
            is_open && taken.iter().chain([&placed.centre().centre()]).all(|it| !it.within(tile.centre(), 2 * TILE))
        };
        for tile in self.pick_free_tiles(placed, 1, is_clear) {
            let animal = NewAnimal::roll_wild(rarity, &self.rules.content, self.rng);
            self.level.props.add_cage(animal, tile, self.sim);
        }
    }

    /// Places traps in corridors. A corridor is two tiles wide, so a pressure plate never blocks it.
    fn place_corridor_traps(&mut self, tiles: &[Tile]) {
        for &tile in tiles {
            let things = self.level.props.things(Seat(0)).map(|thing| thing.position);
            let is_isolated =
                things.chain(self.level.spawns.iter().copied()).all(|other| !other.within(tile.centre(), 4 * TILE));
            if self.rng.below(1000) < TRAP_PERMILLE && is_isolated {
                self.level.props.add_trap(&self.rules.content.traps[&self.biome.trap], tile, self.sim);
            }
        }
    }

    /// Places a chest, whose tier is always below that of the boss's chest.
    fn place_chest(&mut self, tile: Tile, placed: &PlacedRoom, min_tier: u8) {
        let tiers = (0u8..).zip(&self.rules.content.loot.chest).map(|(tier, chest)| (tier, chest.weight));
        let mut best = 0;
        for _ in 0..=placed.remoteness / RICH_ROOM_REMOTENESS {
            best = best.max(self.rng.weighted(tiers.clone()).unwrap_or(0));
        }
        let tier = best.max(min_tier).saturating_add(self.rules.portal.chest_tier_bonus).min(BOSS_CHEST_TIER - 1);
        self.block_tile(tile);
        self.level.loot.add_chest(tier, tile.centre(), self.rules, self.sim);
    }

    fn spawn_packs(&mut self, placed: &PlacedRoom) {
        let packs = self.rules.portal.packs;
        let is_easy = placed.remoteness < EASY_ROOM_REMOTENESS;
        let mut spawn_points = placed.marked_tiles("enemy");
        self.rng.shuffle(&mut spawn_points);
        spawn_points.truncate(if is_easy { packs.0.div_ceil(2).into() } else { self.rng.roll(packs) as usize });
        for spawn_point in spawn_points {
            let Some(kind) = self.pick_enemy_kind() else { break };
            let has_elite = self.rng.percent(self.rules.portal.elite_chance.into()) && !is_easy;
            for member in 0..self.rng.roll(kind.pack) {
                self.spawn_enemy(
                    &kind,
                    has_elite && member == 0,
                    spawn_point.centre() + Angle((member * PACK_ANGLE_STEP) as u8).vector(TILE / 6),
                );
            }
        }
    }

    fn pick_enemy_kind(&mut self) -> Option<Arc<EnemyDef>> {
        let id = self.rng.weighted(self.biome.enemies.iter().map(|(id, &weight)| (id, weight)))?;
        Some(self.rules.content.enemies[id].clone())
    }

    fn spawn_enemy(&mut self, kind: &Arc<EnemyDef>, is_elite: bool, at: Point) {
        let elites: Vec<_> = self.rules.content.elites.values().collect();
        let elite = self.rng.pick(&elites).copied().filter(|_| is_elite);
        self.level.enemies.push(Enemy::new(kind, elite, self.rules.enemy_scaling, at, self.sim));
    }

    /// Places breakables along the room's walls.
    fn place_breakables(&mut self, placed: &PlacedRoom) {
        let by_a_wall =
            |terrain: &Terrain, tile: Tile| tile.around(1).filter(|&near| terrain.kind(near).wall).count() >= 3;
        let count = self.rng.between(1, 4);
        for tile in self.pick_free_tiles(placed, count, by_a_wall) {
            self.level.props.add_breakable(&self.biome.breakable, tile, self.sim);
        }
    }

    /// Places traps on open floor, with space to walk around them, and away from the room's centre, where an exit may
    /// be.
    fn place_room_traps(&mut self, placed: &PlacedRoom) {
        let in_the_open = |terrain: &Terrain, tile: Tile| {
            tile.around(1).all(|near| !terrain.kind(near).solid)
                && !tile.centre().within(placed.centre().centre(), 3 * TILE)
        };
        let count = self.rng.between(-1, 2);
        for tile in self.pick_free_tiles(placed, count, in_the_open) {
            self.level.props.add_trap(&self.rules.content.traps[&self.biome.hazard], tile, self.sim);
        }
    }

    /// Returns up to `count` random empty tiles that pass `is_suitable`.
    fn pick_free_tiles(
        &mut self,
        placed: &PlacedRoom,
        count: i32,
        is_suitable: impl Fn(&Terrain, Tile) -> bool,
    ) -> Vec<Tile> {
        let terrain = &*self.level.terrain;
        let is_free = |&tile: &Tile| !terrain.kind(tile).solid && terrain.kind(tile).prop.is_none();
        let mut tiles: Vec<Tile> =
            placed.unmarked_tiles().filter(is_free).filter(|&tile| is_suitable(terrain, tile)).collect();
        self.rng.shuffle(&mut tiles);
        tiles.truncate(count.max(0) as usize);
        tiles
    }

    fn block_tile(&mut self, tile: Tile) {
        make_solid(Arc::make_mut(&mut self.level.terrain), tile)
            .expect("content validation ensures that a biome's tiles fit in one legend");
    }
}
