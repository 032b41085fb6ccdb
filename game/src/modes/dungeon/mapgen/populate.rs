//! Populates a generated map with exits, chests, enemies, the boss, the vault and its key, traps and other props.

use std::sync::Arc;

use protocol::{Angle, Point, Rarity, TILE, Terrain, Tile, WinCondition, Zone};

use super::layout::{Layout, PlacedRoom};
use crate::content::{Biome, EnemyDef, TICK_RATE, make_solid};
use crate::core::rng::Rng;
use crate::mode::Seat;
use crate::modes::dungeon::enemy::Enemy;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::setup::{Rules, SimContext};
use crate::progression::animal::NewAnimal;

const CHEST_PERCENT: i32 = 75;
/// The chance that a room has a shrine.
const SHRINE_PERCENT: i32 = 16;
/// The chance that a chest is a mimic.
const MIMIC_PERCENT: i32 = 6;
/// The chance that a corridor tile has a trap, in thousandths.
const TRAP_PERMILLE: u32 = 18;
/// Rooms with a lower remoteness than this are easy: they get half the minimum number of packs, and no elites.
const EASY_ROOM_REMOTENESS: u32 = 35;
/// The minimum tier of a vault chest, before the portal's luck is added.
const VAULT_CHEST_TIER: u8 = 3;
const BOSS_CHEST_TIER: u8 = 7;

/// Generates and populates one level. Cages have their own RNG, so that changing their odds affects nothing else.
pub(crate) fn generate_level(
    biome: &str,
    depth: u8,
    teams: usize,
    rules: &Rules,
    sim: &mut SimContext,
    [rng, cage_rng]: [&mut Rng; 2],
) -> Level {
    let (kind, tileset) = &rules.content.biomes[biome];
    let has_stairs = depth + 1 < rules.ruleset.levels;
    let (is_a_delve, exits) =
        (rules.arena_matches(|it| it.wins == WinCondition::Treasure), usize::from(rules.ruleset.exits));
    let goals = if is_a_delve { 1 } else { exits + usize::from(has_stairs) };
    let starts = if rules.arena_matches(|arena| arena.one_start) { 1 } else { teams };
    let layout = Layout::generate(tileset, rules.ruleset.rooms(&rules.portal), starts, goals, rng);
    let centre = |&room: &usize| layout.rooms[room].centre().centre();
    let (name, ambient, music) = (kind.name.clone(), tileset.ambient, vec![kind.music.clone()]);
    let zone = Zone {
        name,
        depth,
        tick_rate: TICK_RATE as u8,
        ambient,
        music,
        dark: !rules.arena_matches(|arena| arena.charted),
    };
    let (width, height) = layout.terrain.size();
    let middle = Tile::new(i32::from(width) / 2, i32::from(height) / 2).centre();
    let open = (0..layout.rooms.len()).filter(|room| ![layout.boss_room, layout.vault].contains(room));
    let map_centre = open.map(|room| centre(&room)).min_by_key(|room| room.distance(middle)).unwrap_or(middle);
    let mut level = Level::new(zone, layout.terrain.clone(), layout.spawns.iter().map(centre).collect(), map_centre);
    let mut exit_points = layout.goals.iter().take(goals).map(centre).collect::<Vec<_>>();
    if is_a_delve {
        exit_points.push(level.spawns[0]);
        if !has_stairs {
            level.loot.add_treasure(exit_points.remove(0), sim);
        }
    }
    // Only a race's last level has a way out.
    exit_points.truncate(if has_stairs && rules.arena_matches(|arena| arena.wins == WinCondition::Exit) {
        1
    } else {
        exit_points.len()
    });
    level.add_stairs_and_exits(exit_points.into_iter(), has_stairs, sim);

    let mut populator = Populator { level, biome: kind, rules, sim, rng };
    let is_ordinary = |room: &usize| !layout.spawns.contains(room) && ![layout.boss_room, layout.vault].contains(room);
    let mut ordinary_rooms: Vec<usize> = (0..layout.rooms.len()).filter(is_ordinary).collect();
    populator.rng.shuffle(&mut ordinary_rooms);
    // The key and the compactor should reward exploring, so each gets a remote room if there is one.
    ordinary_rooms.sort_by_key(|&room| layout.rooms[room].remoteness < EASY_ROOM_REMOTENESS);
    let key = ordinary_rooms.iter().copied().find(|room| !layout.goals.contains(room)).unwrap_or(layout.spawns[0]);
    let compactor = ordinary_rooms
        .get(1)
        .or(ordinary_rooms.first())
        .filter(|_| populator.rng.percent(rules.portal.compactor_chance.into()));
    for (room, placed) in layout.rooms.iter().enumerate() {
        match room {
            _ if room == layout.boss_room => populator.populate_boss_room(placed),
            _ if room == layout.vault => populator.populate_vault(placed, layout.gate),
            _ => populator.populate_room(placed, compactor == Some(&room)),
        }
    }
    populator.place_key(&layout.rooms[key]);
    populator.place_corridor_traps(&layout.corridors);
    populator.rng = cage_rng;
    let far = ordinary_rooms.len().div_ceil(2);
    if let Some(&room) = populator.rng.pick(&ordinary_rooms[..far]) {
        populator.place_cage(&layout.rooms[room]);
    }
    populator.level
}

struct Populator<'a> {
    level: Level,
    biome: &'a Biome,
    rules: &'a Rules,
    sim: &'a mut SimContext,
    rng: &'a mut Rng,
}

impl Populator<'_> {
    fn populate_room(&mut self, placed: &PlacedRoom, has_compactor: bool) {
        let (content, is_spawn) = (&self.rules.content, placed.remoteness == 0);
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
            } else if let Some(shrine) =
                self.rng.pick(&shrines).filter(|_| nth == 0 && self.rng.percent(SHRINE_PERCENT))
            {
                self.block_tile(tile);
                self.level.props.add_shrine(shrine, tile, self.sim);
            } else if let Some(mimic) = mimic.filter(|_| self.rng.percent(MIMIC_PERCENT)) {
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
        placed.marked_tiles("chest").into_iter().for_each(|tile| self.place_chest(tile, placed, VAULT_CHEST_TIER));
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
        let rarity = self.rng.weighted(Rarity::ALL.into_iter().zip(odds.rarity));
        let Some(rarity) = rarity.filter(|_| self.rng.percent(odds.chance.into())) else { return };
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

    /// Places a chest. The remote half of the map rolls the tier twice and keeps the better. The tier is always below
    /// that of the boss's chest.
    fn place_chest(&mut self, tile: Tile, placed: &PlacedRoom, min_tier: u8) {
        let tiers = (0u8..).zip(&self.rules.content.loot.chest).map(|(tier, chest)| (tier, chest.weight));
        let best = (0..=placed.remoteness / 51).filter_map(|_| self.rng.weighted(tiers.clone())).max().unwrap_or(0);
        let tier = best.max(min_tier).saturating_add(self.rules.portal.luck).min(BOSS_CHEST_TIER - 1);
        self.block_tile(tile);
        self.level.loot.add_chest(tier, tile.centre(), self.rules, self.sim);
    }

    fn spawn_packs(&mut self, placed: &PlacedRoom) {
        let (packs, is_easy) = (self.rules.portal.packs, placed.remoteness < EASY_ROOM_REMOTENESS);
        let mut spawn_points = placed.marked_tiles("enemy");
        self.rng.shuffle(&mut spawn_points);
        spawn_points.truncate(if is_easy { packs.0.div_ceil(2).into() } else { packs.roll(self.rng) as usize });
        for spawn_point in spawn_points {
            let Some(kind) = self.pick_enemy_kind() else { break };
            let has_elite = self.rng.percent(self.rules.portal.elite_chance.into()) && !is_easy;
            for member in 0..kind.pack.roll(self.rng) {
                self.spawn_enemy(
                    &kind,
                    has_elite && member == 0,
                    spawn_point.centre() + Angle((member * 75) as u8).vector(TILE / 6),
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
        self.level.enemies.push(Enemy::new(kind, elite, self.rules.strength, at, self.sim));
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
            .expect("the content check fits a biome into one legend");
    }
}
